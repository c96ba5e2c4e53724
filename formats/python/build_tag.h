// The optional third part of a wheel's name. Among wheels that are otherwise named alike, installers take the highest.
// https://packaging.python.org/en/latest/specifications/binary-distribution-format/#file-name-convention
#pragma once

#include <string_view>

namespace truewheel {

/// A number, then any letters, digits, `_` and `.`: what both pip and uv read.
bool is_build_tag(std::string_view text);

/// Negative, zero or positive. No tag comes first; then the numbers decide, and then the rest as text: "" < 2 < 2a
/// < 10.
int compare_build_tags(std::string_view left, std::string_view right);

}  // namespace truewheel
