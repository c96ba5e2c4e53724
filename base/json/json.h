#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace truewheel {

/// Keeps keys in the order they were written.
using Json = nlohmann::ordered_json;

/// Indented and ending in a newline. Bytes that are not UTF-8 (ELF names can be anything) become U+FFFD, and
/// characters that would steer a terminal are escaped.
std::string json_text(const Json& value);

inline Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

/// Fails on text that is not JSON or nests deeper than any real document.
Json parse_json(std::string_view text);

constexpr int max_json_depth = 64;

/// Copying and printing a value recurse, so depth is checked on the text, before there is a value. A parser callback
/// could do it, but then each closing brace searches its whole parent.
void require_shallow_json(std::string_view text, int deepest);

}  // namespace truewheel
