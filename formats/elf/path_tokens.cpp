#include "formats/elf/path_tokens.h"

#include <algorithm>

#include "base/text/text.h"

namespace truewheel {
namespace {

bool continues_a_name(char c) {
  return c == '_' || is_letter_or_digit(c);
}

/// The name of the token without braces that `text` starts with, or "".
std::string_view bare_token_at(std::string_view text, Libc libc) {
  for (const std::string_view token : {"$ORIGIN", "$LIB", "$PLATFORM"}) {
    if (!text.starts_with(token)) continue;
    const bool name_goes_on = text.size() > token.size() && continues_a_name(text[token.size()]);
    if (libc == Libc::musl ? token == "$ORIGIN" : !name_goes_on) return token.substr(1);
  }
  return "";
}

}  // namespace

std::string portable_spelling(std::string_view entry, Libc libc) {
  std::string spelt;
  for (size_t at = 0; at < entry.size();) {
    const std::string_view name = bare_token_at(entry.substr(at), libc);
    const size_t end = at + 1 + name.size();
    const bool is_whole_part = (at == 0 || entry[at - 1] == '/') && (end == entry.size() || entry[end] == '/');
    if (name.empty() || is_whole_part) {
      spelt += entry.substr(at, end - at);
    } else {
      spelt.append("${").append(name).append("}");
    }
    at = end;
  }
  const std::string unrooted = spelt.substr(std::min(spelt.find_first_not_of('/'), spelt.size()));
  return starts_at_origin(unrooted) ? unrooted : spelt;
}

std::string replace_token(const std::string& entry, const std::string& token, std::string_view value) {
  std::vector<std::string> parts = split(entry, '/');
  for (std::string& part : parts) {
    part = part == "$" + token ? std::string(value) : replace_all(part, "${" + token + "}", value);
  }
  return join(parts, "/");
}

bool starts_at_origin(std::string_view entry) {
  return entry == "$ORIGIN" || entry.starts_with("$ORIGIN/") || entry.starts_with("${ORIGIN}");
}

bool has_unportable_token(const std::string& entry, Libc libc) {
  if (libc == Libc::musl) return has_text(replace_token(entry, "ORIGIN", ""), "$");
  return replace_token(replace_token(entry, "LIB", ""), "PLATFORM", "") != entry;
}

}  // namespace truewheel
