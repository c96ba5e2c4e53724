// Which functions to list, and in what order, from their heat and their calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace truewheel {

struct FunctionHeat {
  double own = 0;                    // Of the samples in which it is the library's innermost function.
  double below = 0;                  // Of the other samples that have it on their stack.
  std::map<size_t, double> callers;  // By their place in the graph.
  uint64_t size = 0;
};

/// Of functions that are equally hot, the earlier comes first.
using CallGraph = std::vector<FunctionHeat>;

/// The hottest functions, until their own heat reaches `wanted`, and then the callers with as much below them as the
/// last of those has of its own. Hottest first.
std::vector<size_t> hottest_functions(const CallGraph& graph, double wanted);

/// Call-chain clustering, from Ottoni and Maher, "Optimizing Function Placement for Large-Scale Data-Center
/// Applications" (CGO 2017): from the hottest down, each function's cluster is appended to that of its usual caller,
/// while the two fit in a page. Here the page has 64 KiB, the hottest function stays at the front, and clusters follow
/// each other by their hottest member, so that without calls nothing moves.
std::vector<size_t> cluster_by_calls(const CallGraph& graph, const std::vector<size_t>& hottest_first);

}  // namespace truewheel
