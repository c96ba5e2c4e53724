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
  std::string published;
};

class ProjectPage {
 public:
  /// `files` may be older than the page: where the two disagree, the store is asked again.
  ProjectPage(const StoredIndex& index, std::string project, StoredFiles files);

  /// Writes nothing in a folder that has neither files of the project nor a page with any.
  void update(const PageChange& change, WrittenLines& lines);

  // As of the last update.
  size_t file_count() const { return file_count_; }
  /// The stored files that are listed without a hash.
  const std::vector<std::string>& unhashed() const { return unhashed_; }

 private:
  struct Entry;

  std::optional<NewPage> renew(const PageCopies& copies, const PageChange& change, WrittenLines& lines);
  std::vector<Entry> entries_for(ProjectRecord& record, const PageChange& change) const;
  void look_again(Entry& entry) const;
  void learn_facts(Entry& entry, bool must_hash) const;
  void settle(Entry& entry, const PageChange& change) const;
  std::vector<PagedFile> links_for(const Entry& entry) const;

  const StoredIndex& index_;
  std::string project_;
  StoredFiles files_;
  /// What this run has learnt, so that a round that another writer wins is not paid for twice.
  std::map<std::string, PagedFile> learnt_;
  size_t file_count_ = 0;
  std::vector<std::string> unhashed_;
};

}  // namespace truewheel
