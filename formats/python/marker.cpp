// https://packaging.python.org/en/latest/specifications/dependency-specifiers/#environment-markers
#include "formats/python/marker.h"

#include <algorithm>
#include <optional>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "formats/python/requirement.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

bool is_quoted_text(std::string_view token) {
  return token.size() >= 2 && (token[0] == '"' || token[0] == '\'') && token.back() == token[0];
}

/// Some variables have an older spelling too.
std::string marker_variable_name(std::string_view token) {
  return token == "python_implementation" ? "platform_python_implementation" : replace_all(token, ".", "_");
}

Truth truth_of(bool holds) {
  return holds ? Truth::yes : Truth::no;
}

Truth compare_marker_values(const std::string& left, const std::string& comparison, const std::string& right,
                            bool as_versions) {
  if (comparison == "in" || comparison == "not in") return truth_of(has_text(right, left) == (comparison == "in"));
  if (as_versions) {
    const std::optional<Version> version = parse_version(left);
    if (version && is_specifier(comparison + right)) return truth_of(Specifier(comparison + right).allows(*version));
  }
  if (comparison == "==" || comparison == "!=") return truth_of((left == right) == (comparison == "=="));
  return Truth::open;  // Installers differ in how they order texts.
}

class MarkerEvaluator {
 public:
  MarkerEvaluator(std::string_view marker, const MarkerVariables& variables)
      : tokens_(marker_tokens(marker)), variables_(variables) {}

  Truth evaluate() {
    const Truth truth = alternatives(0);
    if (next_ < tokens_.size()) fail("the marker goes on");
    return truth;
  }

 private:
  std::string_view take() {
    if (next_ == tokens_.size()) fail("the marker is cut short");
    return tokens_[next_++];
  }

  bool take_if(std::string_view token) { return next_ < tokens_.size() && tokens_[next_] == token && !take().empty(); }

  Truth alternatives(size_t depth) {
    Truth truth = conjunction(depth);
    while (take_if("or")) truth = std::max(truth, conjunction(depth));
    return truth;
  }

  Truth conjunction(size_t depth) {
    Truth truth = group(depth);
    while (take_if("and")) truth = std::min(truth, group(depth));
    return truth;
  }

  Truth group(size_t depth) {
    constexpr size_t deepest = 200;
    if (!take_if("(")) return test();
    if (depth == deepest) fail("the marker is nested too deeply");
    const Truth truth = alternatives(depth + 1);
    if (!take_if(")")) fail("`(` is not closed");
    return truth;
  }

  Truth test() {
    const std::string_view left = take();
    std::string comparison(take());
    if (comparison == "not" && take_if("in")) comparison = "not in";
    const std::string_view right = take();
    const bool text_is_first = is_quoted_text(left);
    if (text_is_first == is_quoted_text(right)) return Truth::open;

    const std::string name = marker_variable_name(text_is_first ? right : left);
    const auto known = variables_.find(name);
    if (known == variables_.end()) return Truth::open;
    const std::string_view quoted = text_is_first ? left : right;
    std::string text(quoted.substr(1, quoted.size() - 2));
    if (name == "extra") text = normal_name(text);

    std::optional<Truth> agreed;
    for (const std::string& value : known->second) {
      const Truth truth = compare_marker_values(text_is_first ? text : value, comparison, text_is_first ? value : text,
                                                name.ends_with("_version"));
      if (agreed && truth != *agreed) return Truth::open;
      agreed = truth;
    }
    return agreed.value_or(Truth::open);
  }

  std::vector<std::string_view> tokens_;
  const MarkerVariables& variables_;
  size_t next_ = 0;
};

}  // namespace

Truth evaluate_marker(std::string_view marker, const MarkerVariables& variables) {
  if (trim(marker).empty()) return Truth::yes;
  try {
    return MarkerEvaluator(marker, variables).evaluate();
  } catch (const Error&) {
    return Truth::open;
  }
}

std::vector<std::string_view> marker_tokens(std::string_view marker) {
  std::vector<std::string_view> tokens;
  for (marker = trim(marker); !marker.empty(); marker = trim(marker)) {
    size_t length = 0;
    if (marker[0] == '"' || marker[0] == '\'') {
      length = std::min(marker.find(marker[0], 1), marker.size() - 1) + 1;
    } else {
      length = std::max(marker.find_first_not_of(name_letters), marker.find_first_not_of("=!<>~"));
    }
    length = std::clamp<size_t>(length, 1, marker.size());
    tokens.push_back(marker.substr(0, length));
    marker.remove_prefix(length);
  }
  return tokens;
}

}  // namespace truewheel
