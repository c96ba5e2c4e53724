#pragma once

#include <optional>
#include <string>
#include <vector>

namespace truewheel {

/// The folders in which to look for an SDK's wheels: those `given`, or else those of `python` (by default `python3`).
std::vector<std::string> sites_to_search(const std::vector<std::string>& given,
                                         const std::optional<std::string>& python);

/// The interpreter that a command such as `/env/bin/pip` or `python3.12` is, or runs under.
std::optional<std::string> python_behind(const std::string& program);

/// Whether one of `sites` is the environment that pip, build, uv or PDM made for one build.
bool is_isolated_build(const std::vector<std::string>& sites);

}  // namespace truewheel
