#include "formats/internet/content_type.h"

#include "base/text/text.h"

namespace truewheel {
namespace {

/// Spaces, and comments in parentheses.
void skip_mime_space(std::string_view& text) {
  text = trim(text);
  while (text.starts_with('(') && has_text(text, ")")) text = trim(text.substr(text.find(')') + 1));
}

bool take_mime_mark(std::string_view& text, char mark) {
  skip_mime_space(text);
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view take_mime_token(std::string_view& text, std::string_view ends = " \t()<>@,;:\\\"/[]?=") {
  const std::string_view token = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(token.size());
  return token;
}

std::optional<std::string> take_mime_value(std::string_view& text) {
  const bool quoted = take_mime_mark(text, '"');
  const std::string_view value = quoted ? take_mime_token(text, "\"") : take_mime_token(text);
  if (quoted ? !take_mime_mark(text, '"') : value.empty()) return std::nullopt;
  return std::string(value);
}

}  // namespace

std::optional<ContentType> parse_content_type(std::string_view text) {
  if (text.find_first_of("\r\n") != std::string_view::npos) return std::nullopt;
  ContentType content{.type = lowercase(trim(take_mime_token(text, ";")))};
  while (take_mime_mark(text, ';')) {
    skip_mime_space(text);
    if (text.empty()) break;
    const std::string name = lowercase(take_mime_token(text));
    if (name.empty() || !take_mime_mark(text, '=')) return std::nullopt;
    const std::optional<std::string> value = take_mime_value(text);
    if (!value || !content.parameters.emplace(name, *value).second) return std::nullopt;
  }
  if (!text.empty()) return std::nullopt;
  return content;
}

}  // namespace truewheel
