#include "formats/internet/addresses.h"

#include <algorithm>

#include "base/text/text.h"

namespace truewheel {
namespace {

bool is_made_of(std::string_view text, std::string_view punctuation, bool beyond_ascii) {
  return std::ranges::all_of(text, [&](char c) {
    return static_cast<unsigned char>(c) >= 0x80 ? beyond_ascii : is_letter_or_digit(c) || contains(punctuation, c);
  });
}

/// What RFC 5322 allows in an atom besides letters and digits, and the dot that joins atoms.
constexpr std::string_view atom_punctuation = "!#$%&'*+-/=?^_`{|}~.";

bool is_mail_domain(std::string_view domain) {
  const std::vector<std::string> labels = split(lowercase(domain), '.');
  const auto is_label = [](const std::string& label) {
    return !label.empty() && !label.starts_with('-') && !label.ends_with('-') && is_made_of(label, "-", true) &&
           (label.size() <= 63 || !is_made_of(label, "-", false));
  };
  constexpr std::string_view reserved[] = {"arpa", "invalid", "local", "localhost", "onion", "test"};  // RFC 6761.
  return labels.size() > 1 && std::ranges::all_of(labels, is_label) && !contains(reserved, labels.back()) &&
         !contains(std::string_view("0123456789"), labels.back().back());
}

}  // namespace

bool is_web_address(std::string_view text) {
  const size_t colon = text.find(':');
  const std::string scheme = lowercase(text.substr(0, colon));
  if (colon == std::string_view::npos || (scheme != "http" && scheme != "https")) return false;
  text.remove_prefix(colon + 1);
  if (!text.starts_with("//")) return true;
  text.remove_prefix(2);
  const std::string_view authority = text.substr(0, text.find_first_of("/?#"));
  const size_t port = authority.rfind(':');
  return port == std::string_view::npos || parse_unsigned(authority.substr(port + 1)).value_or(0) <= UINT16_MAX;
}

std::optional<std::string> single_email_address(std::string_view text) {
  text = trim(text);
  if (const size_t open = text.find('<'); open != std::string_view::npos && text.ends_with('>')) {
    const std::string_view name = trim(text.substr(0, open));
    const bool is_quoted = name.starts_with('"') && name.find_first_of("\"\\", 1) == name.size() - 1;
    if (!is_quoted && name.find_first_of("()>[]@,;:\\\"") != std::string_view::npos) return std::nullopt;
    text = trim(text.substr(open + 1, text.size() - open - 2));
  }
  const std::vector<std::string> parts = split(text, '@');
  const auto is_plain = [](const std::string& part) { return is_made_of(part, atom_punctuation, true); };
  if (text.empty() || parts.size() > 2 || parts.back().empty() || !std::ranges::all_of(parts, is_plain)) {
    return std::nullopt;
  }
  return std::string(text);
}

bool is_email_address(std::string_view address) {
  const std::vector<std::string> parts = split(address, '@');
  return parts.size() == 2 && address.size() <= 254 && is_made_of(parts[0], atom_punctuation, true) &&
         !contains(split(parts[0], '.'), "") && is_mail_domain(parts[1]);
}

}  // namespace truewheel
