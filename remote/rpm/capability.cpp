#include "remote/rpm/capability.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr int max_dependency_depth = 32;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

template <typename Predicate>
std::string_view take_while(std::string_view& text, Predicate predicate) {
  const std::string_view taken = text.substr(0, std::ranges::find_if_not(text, predicate) - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

/// In ascending order.
enum class Segment { tilde, end, caret, letters, digits };

std::pair<Segment, std::string_view> take_segment(std::string_view& text) {
  take_while(text, [](char c) { return !is_digit(c) && !is_letter(c) && c != '~' && c != '^'; });
  if (text.empty()) return {Segment::end, ""};
  if (is_letter(text.front())) return {Segment::letters, take_while(text, is_letter)};
  if (is_digit(text.front())) {
    take_while(text, [](char c) { return c == '0'; });
    return {Segment::digits, take_while(text, is_digit)};
  }
  const Segment mark = text.front() == '~' ? Segment::tilde : Segment::caret;
  text.remove_prefix(1);
  return {mark, ""};
}

int compare_segments(std::string_view left, std::string_view right) {
  while (true) {
    const auto [left_kind, left_text] = take_segment(left);
    const auto [right_kind, right_text] = take_segment(right);
    if (left_kind != right_kind) return left_kind < right_kind ? -1 : 1;
    if (left_kind == Segment::end) return 0;
    if (left_kind == Segment::digits && left_text.size() != right_text.size()) {
      return left_text.size() < right_text.size() ? -1 : 1;
    }
    if (const int order = left_text.compare(right_text); order != 0) return order;
  }
}

/// Names hold balanced parentheses of their own, as in `perl(strict)`.
std::string_view take_word(std::string_view& text) {
  int depth = 0;
  const std::string_view word = take_while(text, [&depth](char c) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    return c != ' ' && depth >= 0;
  });
  text = trim(text);
  return word;
}

Dependency take_dependency(std::string_view& text, int depth) {
  if (depth > max_dependency_depth) fail("it is nested more than {} deep", max_dependency_depth);
  Dependency dependency;
  if (!text.starts_with('(')) {
    dependency.capability.name = take_word(text);
    if (dependency.capability.name.empty()) fail("a name is missing");
    if (text.find_first_of("<=>") == 0) {
      dependency.capability.relation = take_word(text);
      dependency.capability.version = parse_rpm_version(take_word(text));
    }
    return dependency;
  }
  text = trim(text.substr(1));
  dependency.operands.push_back(take_dependency(text, depth + 1));
  while (!text.starts_with(')')) {
    const std::string_view word = take_word(text);
    const bool conditional = dependency.operation == "if" || dependency.operation == "unless";
    const bool starts = dependency.operation.empty() && contains(split("and or with without if unless", ' '), word);
    const bool continues =
        conditional ? word == "else" && dependency.operands.size() == 2 : !word.empty() && word == dependency.operation;
    if (!starts && !continues) fail("`{}` is where an operator or `)` belongs", word);
    if (starts) dependency.operation = word;
    dependency.operands.push_back(take_dependency(text, depth + 1));
  }
  text = trim(text.substr(1));
  return dependency.operation.empty() ? dependency.operands.front() : dependency;
}

}  // namespace

std::string RpmVersion::text() const {
  return (epoch == 0 ? "" : std::to_string(epoch) + ":") + version + (release.empty() ? "" : "-" + release);
}

RpmVersion parse_rpm_version(std::string_view text) {
  RpmVersion parsed;
  const size_t colon = text.find(':');
  if (const auto epoch = parse_unsigned(text.substr(0, colon)); epoch && colon != std::string_view::npos) {
    parsed.epoch = *epoch;
    text.remove_prefix(colon + 1);
  }
  const size_t dash = text.rfind('-');
  parsed.version = text.substr(0, dash);
  if (dash != std::string_view::npos) parsed.release = text.substr(dash + 1);
  return parsed;
}

int compare_rpm_versions(const RpmVersion& left, const RpmVersion& right) {
  if (left.epoch != right.epoch) return left.epoch < right.epoch ? -1 : 1;
  if (const int order = compare_segments(left.version, right.version); order != 0) return order;
  return left.release.empty() || right.release.empty() ? 0 : compare_segments(left.release, right.release);
}

std::string Capability::text() const {
  return relation.empty() ? name : fmt::format("{} {} {}", name, relation, version.text());
}

bool overlaps(const Capability& provided, const Capability& required) {
  if (provided.name != required.name) return false;
  if (provided.relation.empty() || required.relation.empty()) return true;
  const int order = compare_rpm_versions(provided.version, required.version);
  if (order < 0) return has_text(provided.relation, ">") || has_text(required.relation, "<");
  if (order > 0) return has_text(provided.relation, "<") || has_text(required.relation, ">");
  // `= 1.0` stands for every release of 1.0, so it meets `> 1.0-3` too.
  if (provided.version.release.empty() != required.version.release.empty()) {
    if (has_text((provided.version.release.empty() ? provided : required).relation, "=")) return true;
  }
  return provided.relation.find_first_of(required.relation) != std::string::npos;
}

Dependency parse_boolean_dependency(std::string_view text) {
  return with_context(fmt::format("cannot read the dependency `{}`", text.substr(0, 200)), [rest = text]() mutable {
    Dependency dependency = take_dependency(rest, 0);
    if (!rest.empty()) fail("text follows its last `)`");
    return dependency;
  });
}

}  // namespace truewheel
