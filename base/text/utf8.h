// UTF-8, by utfcpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

bool is_ascii(std::string_view text);
bool is_utf8(std::string_view text);

/// How many bytes at the start of `text` are valid UTF-8.
size_t utf8_length(std::string_view text);

struct Character {
  std::optional<uint32_t> code_point;  // Nothing for a byte that is not UTF-8.
  std::string_view bytes;
};

/// Removes the first character from `text`, which must not be empty.
Character take_character(std::string_view& text);

/// Whether it acts on a terminal instead of showing there: a control character other than LF and tab, or one that
/// changes the direction of text or breaks a line.
bool steers_display(uint32_t code_point);

/// "" for a number that is no character.
std::string utf8_of(uint32_t code_point);

/// `text` without the byte order mark that some editors put first.
std::string_view without_mark(std::string_view text);

/// That mark, or "" when `text` has none.
std::string_view mark_of(std::string_view text);

}  // namespace truewheel
