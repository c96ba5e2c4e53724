// Text helpers. All of them ignore the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Every piece, empty ones too.
std::vector<std::string> split(std::string_view text, char separator);
/// A list as people type it: pieces between any of `separators`, trimmed, without the empty ones.
std::vector<std::string> split_list(std::string_view text, std::string_view separators);
/// Lines without their LF or CRLF. The last line may lack one.
std::vector<std::string_view> split_lines(std::string_view text);

template <typename Range>
std::string join(const Range& pieces, std::string_view separator) {
  std::string text;
  bool first = true;
  for (const auto& piece : pieces) {
    if (!first) text += separator;
    text += piece;
    first = false;
  }
  return text;
}

/// "`a`, `b`", for messages.
template <typename Range>
std::string join_quoted(const Range& pieces) {
  return pieces.empty() ? "" : "`" + join(pieces, "`, `") + "`";
}

/// "a, b and 3 more".
std::string shortened_list(const std::vector<std::string>& items, size_t most);

template <typename Range, typename Value>
bool contains(const Range& range, const Value& value) {
  for (const auto& element : range) {
    if (element == value) return true;
  }
  return false;
}

/// Appends `value` unless the list has it.
void add_unique(std::vector<std::string>& list, const std::string& value);

inline bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// In ASCII.
inline bool is_letter_or_digit(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

/// One or more hexadecimal digits, in lower case.
inline bool is_hex_word(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// Shell-style match of the whole text; `*` crosses `/`.
bool glob_matches(const std::string& pattern, const std::string& text);
bool any_glob_matches(const std::vector<std::string>& patterns, const std::string& text);

/// A whole string of decimal digits, or nothing.
std::optional<uint64_t> parse_unsigned(std::string_view text);
/// Orders texts with the numbers in them compared as numbers ("2.9" before "2.17"): negative, zero or positive.
int compare_naturally(std::string_view left, std::string_view right);

/// `text` with `\xNN` for each byte that is not UTF-8 or is part of a character that `steers_display`, so that input
/// cannot drive a terminal.
std::string printable(std::string_view text);
/// The same for a name, whose line breaks could otherwise pass for a line of a report.
std::string on_one_line(std::string_view name);

/// "12.3 MB", in powers of 1000.
std::string human_size(uint64_t bytes);
/// "1 library", "2 libraries".
std::string counted(size_t count, std::string_view one, std::string_view many);

/// Removes `prefix` from the start of `text`, and says whether it was there.
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes from `text` what comes before the separator, and the separator.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

}  // namespace truewheel
