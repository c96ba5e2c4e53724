// Brings the list of an index's projects in line with their pages, and keeps what other tools have put on it.
//
// A run may know of only some projects, so a name leaves the list only when its own page has been read and has no
// links. After `publish demo-1.0-*.whl`, a list of `demo/`, `old/` and `cu128/` that another tool wrote loses `old/` if
// that folder has no page, and keeps `cu128/`, which is an index of its own.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "remote/pages/stored_index.h"
#include "remote/pages/yanks.h"

namespace truewheel {

struct RootChange {
  std::set<std::string> with_files;
  /// The projects that were looked at; all of them when empty. Those that have no files leave the list.
  std::set<std::string> looked_at;
  // For the page's own links to files.
  std::vector<YankRule> yanks;
  std::map<std::string, std::string> requires_python;  // By file name.

  /// Takes in a project's page as it now is.
  void add_project(const std::string& project, const std::vector<ListedFile>& links);
};

/// Only reads. Fails on an existing list of projects that an update could not take in.
void require_usable_root_page(const StoredIndex& index);

/// Brings the list of projects up to date. Returns whether it also links to files.
bool update_root_page(const StoredIndex& index, const RootChange& change, WrittenLines& lines);

}  // namespace truewheel
