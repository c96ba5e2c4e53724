#include "sdk/hot_symbols/frame_text.h"

#include "base/text/text.h"

namespace truewheel {

std::optional<size_t> opening_parenthesis(std::string_view text) {
  if (!text.ends_with(')')) return std::nullopt;
  size_t depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return std::nullopt;
}

std::optional<std::string_view> take_place(std::string_view& frame) {
  const size_t open = opening_parenthesis(frame).value_or(0);
  if (open == 0 || frame[open - 1] != ' ') return std::nullopt;
  const std::string_view place = frame.substr(open + 1, frame.size() - open - 2);
  frame = trim(frame.substr(0, open));
  return place;
}

std::string frame_symbol(std::string_view text) {
  text = trim(text);
  const size_t offset = text.rfind("+0x");
  if (offset != std::string_view::npos && is_hex_word(text.substr(offset + 3))) text = text.substr(0, offset);
  return text == "[unknown]" || text.starts_with("0x") ? "" : std::string(text);
}

}  // namespace truewheel
