// AMD GPU targets in the names of kernel files: `TensileLibrary_gfx90a.dat`, `gfx90a68.db`, `amd-gfx110x/`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

/// The targets of a list such as "gfx90a:xnack+;gfx1100", without their features. Fails on anything else, or none.
std::vector<std::string> parse_gpu_targets(std::string_view list);

/// The targets that a path names. None means that the file is shared by all. A family has `x` for its open digits.
std::vector<std::string> gpu_targets_in(std::string_view path);

/// Whole targets only: `gfx90a` is not `gfx908`, and `gfx110x` covers `gfx1100`.
bool any_gpu_target_matches(const std::vector<std::string>& targets, std::string_view target);

}  // namespace truewheel
