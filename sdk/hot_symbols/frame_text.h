// What the frames of perf and of other profilers have in common: `name+0x1c (place)`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

/// Where the `(` is that matches the `)` at the end of `text`.
std::optional<size_t> opening_parenthesis(std::string_view text);

/// Removes ` (place)` from the end and returns `place`. A list of parameters has no space before it, and stays.
std::optional<std::string_view> take_place(std::string_view& frame);

/// Without the offset, and "" for `[unknown]` or a bare address.
std::string frame_symbol(std::string_view text);

}  // namespace truewheel
