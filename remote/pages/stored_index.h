// An index whose files and pages are in a store, and what is done to it in one run.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "remote/pages/layout.h"
#include "remote/store/bucket.h"

namespace truewheel {

struct PageOptions {
  std::string folder;  // Of the pages, from the store's folder.
  std::optional<std::string> cache_control;
  bool hash_missing = false;  // Reads whole the files for which the store records no SHA-256.
  bool dry_run = false;
};

struct StoredIndex {
  StoredIndex(const Store& store, PageOptions given);

  const Store& store() const { return bucket.top; }

  Bucket bucket;
  IndexLayout layout;
  PageOptions options;
  // What the store has shown that it cannot do, so that it is asked and the user is told only once.
  mutable std::atomic<bool> refuses_folder_keys = false;
  mutable std::atomic<bool> lacks_acls = false;

  mutable std::atomic<bool> told_of_kept_pages = false;
};

/// For the user: a line for each object that was written.
using WrittenLines = std::vector<std::string>;
std::string written_line(const StoredIndex& index, const std::string& key, bool replaces);

/// A wheel or a source distribution.
struct StoredFile {
  ObjectEntry object;
  std::optional<ObjectEntry> metadata;
};

/// By file name.
using StoredFiles = std::map<std::string, StoredFile>;

struct SurveyedProject {
  StoredFiles files;
  /// Names of folders beside its page that spell the project in another way, such as `Demo_Pkg`.
  std::vector<std::string> other_spellings;
};

/// The files of each project, from lists alone. A folder that may have a project's page is there too, with no files.
/// Unless `projects` is empty, it names all that are wanted.
std::map<std::string, SurveyedProject> survey_index(const StoredIndex& index, const std::set<std::string>& projects);

/// One object, as it is now.
std::optional<StoredFile> look_up_file(const StoredIndex& index, const std::string& key);

}  // namespace truewheel
