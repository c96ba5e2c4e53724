// `sdk hot-symbols`: from profiles to the list that prioritized text takes.
//
//   read samples -> name the library's functions in them -> choose the hottest -> put callees by their callers
#pragma once

#include <string>
#include <vector>

#include "sdk/hot_symbols/tally.h"

namespace truewheel {

struct HotSymbolsRequest {
  std::vector<std::string> profiles;
  std::string library;
  std::vector<std::string> other_names;  // That the library has in the profiles.
  double cover = 1;                      // The share of the library's samples.
  Merge merge = Merge::equal;
};

/// One symbol to a line. It logs a summary, and fails when there is nothing to list.
std::string list_hot_symbols(const HotSymbolsRequest& request);

}  // namespace truewheel
