#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace truewheel {

/// Keeps keys in the order they were written.
using Json = nlohmann::ordered_json;

/// Indented and ending in a newline. Bytes that are not UTF-8 (ELF names can be anything) become U+FFFD.
std::string json_text(const Json& value);

/// Fails on text that is not JSON or nests deeper than any real document.
Json parse_json(std::string_view text);

}  // namespace truewheel
