#include "sdk/hot_symbols/call_graph.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

namespace truewheel {
namespace {

constexpr uint64_t max_cluster_size = 64 * 1024;
constexpr size_t unlisted = SIZE_MAX;

/// Nothing when even the most frequent caller makes under a tenth of the calls.
std::optional<size_t> usual_caller(const FunctionHeat& function) {
  const auto most = std::ranges::max_element(function.callers, {}, [](const auto& call) { return call.second; });
  if (most == function.callers.end() || most->second * 10 < function.own + function.below) return std::nullopt;
  return most->first;
}

}  // namespace

std::vector<size_t> hottest_functions(const CallGraph& graph, double wanted) {
  std::vector<size_t> order(graph.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return std::pair(graph[i].own, graph[i].below); });
  wanted *= 1 - 1e-9;  // Sums of fractions are not exact.
  std::vector<size_t> chosen;
  double covered = 0;
  double coldest = 0;
  for (const size_t i : order) {
    const bool is_needed = covered < wanted;
    if (is_needed) coldest = graph[i].own;
    if (!is_needed && graph[i].below < coldest) continue;
    covered += graph[i].own;
    chosen.push_back(i);
  }
  return chosen;
}

std::vector<size_t> cluster_by_calls(const CallGraph& graph, const std::vector<size_t>& hottest_first) {
  std::vector<size_t> cluster_of(graph.size(), unlisted);
  std::vector<std::vector<size_t>> members(graph.size());
  std::vector<uint64_t> sizes(graph.size());
  for (const size_t function : hottest_first) {
    cluster_of[function] = function;
    members[function] = {function};
    sizes[function] = std::clamp<uint64_t>(graph[function].size, 16, max_cluster_size);
  }
  for (const size_t function : hottest_first) {
    const std::optional<size_t> caller = usual_caller(graph[function]);
    size_t front = caller ? cluster_of[*caller] : unlisted;
    size_t back = cluster_of[function];
    if (front == unlisted || front == back || sizes[front] + sizes[back] > max_cluster_size) continue;
    if (back == hottest_first.front()) std::swap(front, back);
    for (const size_t member : std::exchange(members[back], {})) {
      cluster_of[member] = front;
      members[front].push_back(member);
    }
    sizes[front] += sizes[back];
  }
  std::vector<size_t> order;
  for (const size_t function : hottest_first) {
    for (const size_t member : std::exchange(members[cluster_of[function]], {})) order.push_back(member);
  }
  return order;
}

}  // namespace truewheel
