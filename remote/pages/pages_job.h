// `index pages`: every page of an index, from what its store holds.
#pragma once

#include <string>
#include <vector>

#include "base/errors/error.h"
#include "remote/pages/stored_index.h"
#include "remote/pages/yanks.h"

namespace truewheel {

struct PagesJob {
  std::vector<Store> stores;
  std::vector<std::string> projects;  // As they were typed; all when empty.
  std::vector<YankRule> yanks;
  PageOptions options;
};

/// Prints a line for each object that it writes. A project that fails does not stop the others.
ExitStatus write_index_pages(const PagesJob& job);

void warn_of_unhashed_files(const StoredIndex& index, const std::vector<std::string>& names);

}  // namespace truewheel
