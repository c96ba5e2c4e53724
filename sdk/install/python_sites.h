#pragma once

#include <optional>
#include <string>
#include <vector>

namespace truewheel {

/// The folders in which to look for an SDK's wheels: those `given`, or else those of `python` (by default `python3`).
std::vector<std::string> sites_to_search(const std::vector<std::string>& given,
                                         const std::optional<std::string>& python);

}  // namespace truewheel
