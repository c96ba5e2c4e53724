#include "base/text/spelling.h"

#include <algorithm>
#include <numeric>

#include "base/text/text.h"

namespace truewheel {
namespace {

/// Swapping two neighbours counts as one mistake, like adding, dropping or changing a letter.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::vector<size_t>> cost(from.size() + 1, std::vector<size_t>(to.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    cost[i][0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      cost[i][j] =
          std::min({cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1), cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

}  // namespace

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr size_t longest_word = 256;
  if (word.size() > longest_word) return "";
  const std::string wanted = lowercase(word);
  size_t best = std::clamp<size_t>(word.size() / 3, 2, 4) + 1;
  std::string suggestion;
  for (const std::string& candidate : candidates) {
    const size_t distance = edit_distance(wanted, lowercase(candidate));
    if (distance >= best) continue;
    best = distance;
    suggestion = "; did you mean `" + candidate + "`?";
  }
  return suggestion;
}

}  // namespace truewheel
