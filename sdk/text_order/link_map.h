// What a linker made of a list of functions, from its `-Map` output.
//
// The placed functions are the longest run of the list whose addresses rise. If the list is `a b c` and the map has
// `c a b`, then two were placed and `c` was misplaced.
//
// A function that was not placed is usually inlined or marked cold, or is one of clang's initialisers of globals, which
// have no sections of their own.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sdk/text_order/text_order.h"

namespace truewheel {

struct Placement {
  size_t placed = 0;     // In the output, in the list's order.
  size_t misplaced = 0;  // In the output, out of that order.
  uint64_t start = 0;    // The addresses that those two groups span.
  uint64_t end = 0;
  std::vector<std::string> absent;
};

/// Reads the `-Map` output of any of the three linkers. Unlike the symbol table, it is there for a stripped file too.
Placement measure_placement(const std::vector<ListedFunction>& functions, std::string_view link_map);

}  // namespace truewheel
