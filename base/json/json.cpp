#include "base/json/json.h"

#include "base/errors/error.h"
#include "base/text/utf8.h"

namespace truewheel {

std::string json_text(const Json& value) {
  const std::string dumped = value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  // The library escapes either ASCII's control characters alone, or everything that is not ASCII.
  std::string text;
  text.reserve(dumped.size());
  for (std::string_view rest = dumped; !rest.empty();) {
    const auto [code_point, bytes] = take_character(rest);
    if (code_point && steers_display(*code_point)) {
      text += fmt::format("\\u{:04x}", *code_point);
    } else {
      text += bytes;
    }
  }
  return text;
}

Json parse_json(std::string_view text) {
  require_shallow_json(text, max_json_depth);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    fail("not JSON: {}", error.what());
  }
}

void require_shallow_json(std::string_view text, int deepest) {
  int depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++at;
    if (!in_string && (c == ']' || c == '}')) --depth;
    if (!in_string && (c == '[' || c == '{') && ++depth > deepest) {
      fail("JSON nests deeper than the limit of {} levels", deepest);
    }
  }
}

}  // namespace truewheel
