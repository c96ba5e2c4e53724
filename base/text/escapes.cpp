#include "base/text/escapes.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text/text.h"

namespace truewheel {

std::string percent_encode(std::string_view text, std::string_view keep) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = is_letter_or_digit(c) || contains(std::string_view("-._~"), c) || contains(keep, c);
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

std::string escape_markup(std::string_view text) {
  std::string escaped = replace_all(text, "&", "&amp;");
  for (const auto& [letter, entity] : {std::pair{"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&apos;"}}) {
    escaped = replace_all(escaped, letter, entity);
  }
  return escaped;
}

}  // namespace truewheel
