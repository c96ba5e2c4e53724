// A MIME type with its parameters, such as `text/markdown; variant=GFM` (RFC 2045, section 5.1).
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

struct ContentType {
  std::string type;                               // In lower case.
  std::map<std::string, std::string> parameters;  // By their names in lower case; the values are unquoted.
};

/// Nothing for text that is malformed, or gives a parameter twice.
std::optional<ContentType> parse_content_type(std::string_view text);

}  // namespace truewheel
