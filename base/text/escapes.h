// Text as it must be written inside an address or a page.
#pragma once

#include <string>
#include <string_view>

namespace truewheel {

/// Escapes every byte but letters, digits, `-._~` and those in `keep` (RFC 3986).
std::string percent_encode(std::string_view text, std::string_view keep = "");

/// `+` stays `+`, and a `%` that starts no escape stays `%`.
std::string percent_decode(std::string_view text);

/// Safe in HTML and XML, as text and within a quoted attribute.
std::string escape_markup(std::string_view text);

}  // namespace truewheel
