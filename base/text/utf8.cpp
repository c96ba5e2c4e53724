#include "base/text/utf8.h"

#include <utf8.h>

#include <algorithm>
#include <iterator>

namespace truewheel {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

bool is_utf8(std::string_view text) {
  return is_ascii(text) || utf8_length(text) == text.size();
}

size_t utf8_length(std::string_view text) {
  return static_cast<size_t>(utf8::find_invalid(text.begin(), text.end()) - text.begin());
}

Character take_character(std::string_view& text) {
  constexpr size_t longest = 4;
  Character character{.bytes = text.substr(0, 1)};
  if (const auto first = static_cast<uint8_t>(text.front()); first < 0x80) {
    character.code_point = first;
  } else if (utf8_length(text.substr(0, longest)) > 0) {
    std::string_view::iterator end = text.begin();
    character.code_point = utf8::unchecked::next(end);
    character.bytes = {text.begin(), end};
  }
  text.remove_prefix(character.bytes.size());
  return character;
}

bool steers_display(uint32_t code_point) {
  const auto within = [&](uint32_t first, uint32_t last) { return code_point >= first && code_point <= last; };
  if (code_point < 0xA0) return code_point != '\n' && code_point != '\t' && !within(0x20, 0x7E);
  // Unicode's Bidi_Control characters, and its line and paragraph separators.
  return code_point == 0x061C || within(0x200E, 0x200F) || within(0x2028, 0x202E) || within(0x2066, 0x2069);
}

std::string utf8_of(uint32_t code_point) {
  std::string bytes;
  try {
    utf8::append(code_point, std::back_inserter(bytes));
  } catch (const utf8::invalid_code_point&) {
    return "";
  }
  return bytes;
}

std::string_view without_mark(std::string_view text) {
  return text.substr(mark_of(text).size());
}

std::string_view mark_of(std::string_view text) {
  return text.substr(0, utf8::starts_with_bom(text.begin(), text.end()) ? sizeof utf8::bom : 0);
}

}  // namespace truewheel
