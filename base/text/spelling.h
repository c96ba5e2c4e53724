#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

/// "; did you mean `x`?" for the candidate nearest to `word`, or "" when none is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace truewheel
