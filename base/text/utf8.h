// UTF-8, by utfcpp.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace truewheel {

bool is_utf8(std::string_view text);

/// How many bytes at the start of `text` are valid UTF-8.
size_t utf8_length(std::string_view text);

/// "" for a number that is no character.
std::string utf8_of(uint32_t code_point);

/// `text` without the byte order mark that some editors put first.
std::string_view without_mark(std::string_view text);

/// That mark, or "" when `text` has none.
std::string_view mark_of(std::string_view text);

}  // namespace truewheel
