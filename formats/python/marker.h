// Environment markers (PEP 508), evaluated for machines of which only some facts are known.
//
// A variable has a list of possible values, or none when it is unknown. With `python_version` as 3.11 or 3.12:
//
//   python_version >= "3.9"                             yes
//   python_version >= "3.12"                            open
//   platform_release > "5" and python_version < "3.9"   no
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

using MarkerVariables = std::map<std::string, std::vector<std::string>, std::less<>>;

/// In this order, so that `and` is the least of two and `or` the greatest.
enum class Truth { no, open, yes };

/// An empty marker holds. One that cannot be read, or on which installers disagree, is open.
Truth evaluate_marker(std::string_view marker, const MarkerVariables& variables);

/// A marker as quoted strings, names and operators.
std::vector<std::string_view> marker_tokens(std::string_view marker);

}  // namespace truewheel
