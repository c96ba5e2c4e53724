#pragma once

#include <set>
#include <string>

#include "remote/pages/stored_index.h"

namespace truewheel {

struct RootChange {
  std::set<std::string> with_files;
  /// The projects that were looked at; all of them when empty. Those that have no files leave the list.
  std::set<std::string> looked_at;
};

/// Brings the list of projects up to date.
void update_root_page(const StoredIndex& index, const RootChange& change, WrittenLines& lines);

}  // namespace truewheel
