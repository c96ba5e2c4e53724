// Brings one project's page in line with the files that the store holds.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "remote/pages/page_copies.h"
#include "remote/pages/yanks.h"

namespace truewheel {

struct PageChange {
  std::vector<YankRule> yanks;
  /// The name of a file that is about to be replaced. It is listed with nothing that could become false.
  std::string withdrawn;
  /// The name of a file that has just been published. It is looked at afresh, and always gets a hash.
  /// So do its other builds, as pip tells them apart by the hashes on the page when it installs from a lock file.
  std::string published;
};

class ProjectPage {
 public:
  /// The survey may be older than the page: where the two disagree, the store is asked again.
  ProjectPage(const StoredIndex& index, std::string project, SurveyedProject survey);

  /// Only reads. Fails on an existing page that an update could not take in.
  void require_usable() const;
  /// Writes nothing in a folder that has neither files of the project nor a page with any.
  void update(const PageChange& change, WrittenLines& lines);

  // As of the last update.
  const std::vector<ListedFile>& links() const { return links_; }
  const StoredFiles& stored_files() const { return files_; }
  /// The stored files that are listed without a hash.
  const std::vector<std::string>& unhashed() const { return unhashed_; }

 private:
  struct Entry;

  std::optional<NewPage> renew(const PageCopies& copies, const PageChange& change, WrittenLines& lines);
  std::vector<Entry> entries_for(ProjectRecord& record, const PageChange& change) const;
  void look_again(Entry& entry) const;
  void learn_facts(Entry& entry, bool must_hash) const;
  void learn_with_hash(Entry& entry, const PageChange& change) const;
  void settle(Entry& entry, const PageChange& change) const;
  std::vector<PagedFile> links_for(const Entry& entry) const;

  const StoredIndex& index_;
  std::string project_;
  StoredFiles files_;
  std::vector<std::string> other_spellings_;
  /// What this run has learnt, so that a round that another writer wins is not paid for twice.
  std::map<std::string, PagedFile> learnt_;
  std::vector<ListedFile> links_;
  std::vector<std::string> unhashed_;
};

}  // namespace truewheel
