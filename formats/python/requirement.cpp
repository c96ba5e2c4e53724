#include "formats/python/requirement.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "formats/python/marker.h"

namespace truewheel {

bool is_valid_name(std::string_view name) {
  constexpr std::string_view only_inside = "-_.";
  return !name.empty() && name.find_first_not_of(name_letters) == std::string_view::npos &&
         !contains(only_inside, name.front()) && !contains(only_inside, name.back());
}

std::string normal_name(std::string_view name) {
  std::string normal;
  for (const char c : lowercase(trim(name))) {
    if (c != '-' && c != '_' && c != '.') {
      normal += c;
    } else if (!normal.ends_with('-')) {
      normal += '-';
    }
  }
  return normal;
}

Requirement parse_requirement(std::string_view text) {
  std::string_view rest = trim(text);
  const size_t name_length = std::min(rest.find_first_not_of(name_letters), rest.size());
  Requirement requirement{.name = normal_name(rest.substr(0, name_length))};
  if (name_length == 0 || requirement.name.starts_with('-') || requirement.name.ends_with('-')) {
    fail("`{}` is not a requirement: it must start with the name of a distribution", text);
  }
  rest = trim(rest.substr(name_length));
  if (rest.starts_with('[')) {
    const size_t close = rest.find(']');
    if (close == std::string_view::npos) fail("`{}` is not a requirement: `[` is not closed", text);
    for (const std::string& extra : split_list(rest.substr(1, close - 1), ",")) {
      requirement.extras.push_back(normal_name(extra));
    }
    rest = trim(rest.substr(close + 1));
  }
  // A URL may hold `;`, so its marker follows a space.
  const size_t semicolon = rest.find(';', rest.starts_with('@') ? rest.find(" ;") : 0);
  if (semicolon != std::string_view::npos) requirement.marker = trim(rest.substr(semicolon + 1));
  rest = trim(rest.substr(0, semicolon));
  if (rest.starts_with('(') && rest.ends_with(')')) rest = trim(rest.substr(1, rest.size() - 2));
  if (!rest.empty() && !contains(std::string_view("=!<>~@"), rest[0])) {
    fail("`{}` is not a requirement: expected a version such as `==1.0` after the name", text);
  }
  requirement.specifier = rest;
  return requirement;
}

std::vector<std::string> extras_in_marker(std::string_view marker) {
  const std::vector<std::string_view> tokens = marker_tokens(marker);
  std::vector<std::string> extras;
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i] != "==" || (tokens[i - 1] != "extra" && tokens[i + 1] != "extra")) continue;
    const std::string_view quoted = tokens[i - 1] == "extra" ? tokens[i + 1] : tokens[i - 1];
    if (quoted.size() >= 2) add_unique(extras, normal_name(quoted.substr(1, quoted.size() - 2)));
  }
  return extras;
}

}  // namespace truewheel
