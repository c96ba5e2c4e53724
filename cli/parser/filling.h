// Breaks the ASCII text of the help into lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

/// Splits `text` at each space that is not between a pair of `quote`.
std::vector<std::string> words_outside(std::string_view text, char quote);

/// Puts on each line as many words as fit in `width` columns, and at least one.
std::vector<std::string> fill_lines(const std::vector<std::string>& words, size_t width);

}  // namespace truewheel
