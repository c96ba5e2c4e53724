#include "base/text/utf8.h"

#include <utf8.h>

#include <iterator>

namespace truewheel {

bool is_utf8(std::string_view text) {
  return utf8_length(text) == text.size();
}

size_t utf8_length(std::string_view text) {
  return static_cast<size_t>(utf8::find_invalid(text.begin(), text.end()) - text.begin());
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
