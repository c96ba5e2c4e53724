#include "formats/spdx/licence_expression.h"

#include <map>

#include "base/errors/error.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// By their lower-case form.
using SpdxIdentifiers = std::map<std::string, std::string>;

SpdxIdentifiers read_spdx_list(std::string_view name) {
  const std::map<std::string_view, std::string_view> lists{
#include "embedded/spdx.inc"
  };
  SpdxIdentifiers identifiers;
  for (const std::string_view line : split_lines(lists.at(name))) {
    if (line.starts_with('#')) continue;
    for (const std::string& identifier : split_list(line, " ")) identifiers.emplace(lowercase(identifier), identifier);
  }
  return identifiers;
}

std::string normal_licence(const std::string& word) {
  static const SpdxIdentifiers licences = read_spdx_list("licences");
  constexpr std::string_view own = "licenseref-";
  const std::string lower = lowercase(word);
  if (lower.starts_with(own)) {
    if (lower == own || lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") != std::string::npos) {
      fail("`{}` must have only letters, digits, `.` and `-` after `LicenseRef-`", word);
    }
    return "LicenseRef-" + word.substr(own.size());
  }
  const std::string or_later = lower.ends_with('+') ? "+" : "";
  const auto found = licences.find(lower.substr(0, lower.size() - or_later.size()));
  if (found == licences.end()) fail("`{}` is not a licence of the SPDX list", word);
  return found->second + or_later;
}

std::string normal_exception(const std::string& word) {
  static const SpdxIdentifiers exceptions = read_spdx_list("exceptions");
  const auto found = exceptions.find(lowercase(word));
  if (found == exceptions.end()) fail("`{}` is not an exception of the SPDX list", word);
  return found->second;
}

}  // namespace

std::string normal_licence_expression(std::string_view text) {
  constexpr size_t deepest = 200;  // As in `packaging`.
  enum class Next { licence, exception, operator_or_with, only_operator };
  Next next = Next::licence;
  size_t depth = 0;
  std::string normal;
  for (const std::string& word : split_list(replace_all(replace_all(text, "(", " ( "), ")", " ) "), " \t\r\n")) {
    const std::string lower = lowercase(word);
    if (next == Next::licence && word == "(") {
      if (++depth > deepest) fail("its parentheses are over the limit of {} levels", deepest);
      normal += word;
    } else if (next == Next::licence) {
      normal += normal_licence(word);
      next = Next::operator_or_with;
    } else if (next == Next::exception) {
      normal += normal_exception(word);
      next = Next::only_operator;
    } else if (word == ")" && depth > 0) {
      --depth;
      normal += word;
      next = Next::only_operator;
    } else if (lower == "and" || lower == "or") {
      normal += lower == "and" ? " AND " : " OR ";
      next = Next::licence;
    } else if (lower == "with" && next == Next::operator_or_with) {
      normal += " WITH ";
      next = Next::exception;
    } else {
      fail("`AND` or `OR` is expected in place of `{}`", word);
    }
  }
  if (depth > 0 || next == Next::licence || next == Next::exception) fail("the expression is not complete");
  return normal;
}

}  // namespace truewheel
