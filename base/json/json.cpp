#include "base/json/json.h"

#include "base/errors/error.h"

namespace truewheel {
namespace {

/// Copying and printing a value recurse, so depth is checked before there is one.
void require_shallow(std::string_view text) {
  constexpr int deepest = 64;
  int depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++at;
    if (!in_string && (c == ']' || c == '}')) --depth;
    if (!in_string && (c == '[' || c == '{') && ++depth > deepest) {
      fail("JSON nests over the limit of {} levels", deepest);
    }
  }
}

}  // namespace

std::string json_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json parse_json(std::string_view text) {
  require_shallow(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    fail("not JSON: {}", error.what());
  }
}

}  // namespace truewheel
