// https://packaging.python.org/en/latest/specifications/version-specifiers/
#include "formats/python/version.h"

#include <algorithm>
#include <initializer_list>
#include <tuple>

#include "base/errors/error.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view separators = "-_.";

std::optional<uint64_t> take_number(std::string_view& text, std::string_view lead = "") {
  if (!text.starts_with(lead)) return std::nullopt;
  const size_t end = std::min(text.find_first_not_of(digits, lead.size()), text.size());
  const std::optional<uint64_t> number = parse_unsigned(text.substr(lead.size(), end - lead.size()));
  if (number) text.remove_prefix(end);
  return number;
}

std::string_view after_separator(std::string_view text) {
  return text.substr(!text.empty() && contains(separators, text[0]) ? 1 : 0);
}

/// Takes `[separator] word [separator] [number]`, for the first of `words` that is there.
std::optional<uint64_t> take_suffix(std::string_view& text, std::initializer_list<std::string_view> words) {
  const std::string_view rest = after_separator(text);
  for (const std::string_view word : words) {
    if (!rest.starts_with(word)) continue;
    text = after_separator(rest.substr(word.size()));
    return take_number(text).value_or(0);
  }
  return std::nullopt;
}

std::vector<uint64_t> resized(std::vector<uint64_t> release, size_t size) {
  release.resize(size);
  return release;
}

/// Orders as versions do, leaving out the label. `release` is padded to `width` numbers.
auto public_order(const Version& version, size_t width) {
  using Phase = std::pair<std::string, uint64_t>;
  // 1.0.dev1 comes before 1.0a1, and 1.0 after 1.0rc1.
  const Phase phase = version.pre.value_or(Phase{version.dev && !version.post ? "" : "z", 0});
  return std::tuple(version.epoch, resized(version.release, width), phase, version.post, !version.dev, version.dev);
}

/// Part by part, with numbers above words.
auto local_order(const Version& version) {
  std::vector<std::tuple<bool, size_t, std::string>> parts;
  for (const std::string& part : split_list(version.local, ".")) {
    const bool number = part.find_first_not_of(digits) == std::string::npos;
    parts.emplace_back(number, number ? part.size() : 0, part);
  }
  return parts;
}

Version without_label(Version version) {
  version.local.clear();
  return version;
}

bool release_starts_with(const Version& version, const Version& prefix, size_t size) {
  return version.epoch == prefix.epoch && resized(version.release, size) == resized(prefix.release, size);
}

/// Without quotes and a final comma, and with the comma that `>=3.6<4` lacks.
std::string with_uv_punctuation(std::string_view text) {
  std::string mended;
  for (const char c : trim(text)) {
    if (!mended.empty() && contains(digits, mended.back()) && contains(std::string_view("<>=~!"), c)) mended += ',';
    if (c != '"' && c != '\'') mended += c;
  }
  if (mended.ends_with(',')) mended.pop_back();
  return mended;
}

/// uv reads `!=3.0*` and `!=~3.0` as `!=3.0.*`, `>=3.6.*` as `>=3.6`, `>dev` as `>0dev` and `>=1a1.0` as `>=1a1`.
bool uv_reads_clause(std::string clause) {
  if (clause.starts_with("===")) return parse_version(clause.substr(3)).has_value();
  if (clause.starts_with("!=~")) clause = "!=" + clause.substr(3) + ".*";
  if (any_glob_matches({"[<>]*.[*]", "*[a-z][0-9]*.0"}, clause)) clause.resize(clause.size() - 2);
  if (glob_matches("*[0-9].[0-9][*]", clause)) clause.insert(clause.size() - 1, ".");
  return clause == ">dev" || (!clause.empty() && is_specifier(clause));
}

}  // namespace

std::string Version::text() const {
  std::string text = epoch == 0 ? "" : fmt::format("{}!", epoch);
  for (size_t i = 0; i < release.size(); ++i) text += fmt::format("{}{}", i == 0 ? "" : ".", release[i]);
  if (pre) text += fmt::format("{}{}", pre->first, pre->second);
  if (post) text += fmt::format(".post{}", *post);
  if (dev) text += fmt::format(".dev{}", *dev);
  return local.empty() ? text : text + "+" + local;
}

std::optional<std::string> parse_local_label(std::string_view text) {
  std::vector<std::string> parts = split(replace_all(replace_all(lowercase(text), "-", "."), "_", "."), '.');
  for (std::string& part : parts) {
    if (part.empty() || part.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") != std::string::npos) {
      return std::nullopt;
    }
    if (part.find_first_not_of(digits) == std::string::npos) {
      part.erase(0, std::min(part.find_first_not_of('0'), part.size() - 1));
    }
  }
  if (parts.empty()) return std::nullopt;
  return join(parts, ".");
}

std::optional<Version> parse_version(std::string_view text) {
  const std::string lower = lowercase(trim(text));
  std::string_view rest = std::string_view(lower).substr(lower.starts_with('v') ? 1 : 0);
  Version version;
  std::optional<uint64_t> number = take_number(rest);
  if (number && rest.starts_with('!')) {
    version.epoch = *number;
    number = take_number(rest, "!");
  }
  for (; number; number = take_number(rest, ".")) version.release.push_back(*number);
  if (version.release.empty()) return std::nullopt;

  if (const auto alpha = take_suffix(rest, {"alpha", "a"})) {
    version.pre = {"a", *alpha};
  } else if (const auto beta = take_suffix(rest, {"beta", "b"})) {
    version.pre = {"b", *beta};
  } else if (const auto candidate = take_suffix(rest, {"preview", "pre", "rc", "c"})) {
    version.pre = {"rc", *candidate};
  }
  version.post = take_number(rest, "-");
  if (!version.post) version.post = take_suffix(rest, {"post", "rev", "r"});
  version.dev = take_suffix(rest, {"dev"});
  if (rest.empty()) return version;

  const std::optional<std::string> label = rest.starts_with('+') ? parse_local_label(rest.substr(1)) : std::nullopt;
  if (!label) return std::nullopt;
  version.local = *label;
  return version;
}

int compare_versions(const Version& left, const Version& right) {
  const size_t width = std::max(left.release.size(), right.release.size());
  auto order = public_order(left, width) <=> public_order(right, width);
  if (order == 0) order = local_order(left) <=> local_order(right);
  return order < 0 ? -1 : static_cast<int>(order > 0);
}

Specifier::Specifier(std::string_view text) {
  for (const std::string& piece : split_list(text, ",")) {
    const size_t length = piece.starts_with("===") ? 3 : std::min(piece.find_first_not_of("=!<>~"), piece.size());
    Clause clause{.comparison = piece.substr(0, length), .text = lowercase(trim(piece.substr(length)))};
    clause.wildcard = clause.text.ends_with(".*");
    const std::optional<Version> version = parse_version(clause.text.substr(0, clause.text.rfind(".*")));
    bool valid = clause.comparison == "===" && !clause.text.empty();
    if (version && !valid && clause.wildcard == has_text(clause.text, "*")) {
      clause.version = *version;
      const bool only_release = !version->pre && !version->post && !version->dev && version->local.empty();
      if (clause.comparison == "==" || clause.comparison == "!=") {
        valid = !clause.wildcard || only_release;
      } else if (!clause.wildcard && version->local.empty()) {
        valid = contains(split("< <= > >=", ' '), clause.comparison) ||
                (clause.comparison == "~=" && version->release.size() > 1);
      }
    }
    if (!valid || clause.text.find_first_of(" \t\r\n;)") != std::string::npos)
      fail("`{}` is not a version specifier, such as `==2.1.0`, `==2.1.*` or `>=2.1`", piece);
    clauses_.push_back(std::move(clause));
  }
}

bool Specifier::Clause::allows(const Version& candidate) const {
  if (comparison == "===") return candidate.text() == text;
  // A clause without a label ignores the candidate's.
  const int order = compare_versions(version.local.empty() ? without_label(candidate) : candidate, version);
  if (comparison == "==" || comparison == "!=") {
    const bool equal = wildcard ? release_starts_with(candidate, version, version.release.size()) : order == 0;
    return equal == (comparison == "==");
  }
  if (comparison == "~=") return order >= 0 && release_starts_with(candidate, version, version.release.size() - 1);
  if (comparison == "<=") return order <= 0;
  if (comparison == ">=") return order >= 0;
  // `<2.0` leaves out the pre-releases of 2.0, and `>2.0` its post-releases.
  if (comparison == "<") {
    Version first = version;
    if (!first.pre && !first.dev) first.dev = 0;
    return compare_versions(without_label(candidate), first) < 0;
  }
  const Version base{.epoch = candidate.epoch, .release = candidate.release, .pre = candidate.pre};
  return order > 0 && compare_versions(base, version) != 0;
}

bool Specifier::allows(const Version& version) const {
  return std::ranges::all_of(clauses_, [&](const Clause& clause) { return clause.allows(version); });
}

bool Specifier::pins() const {
  return std::ranges::any_of(
      clauses_, [](const Clause& clause) { return clause.comparison.starts_with("==") && !clause.wildcard; });
}

bool is_specifier(std::string_view text) {
  try {
    [[maybe_unused]] const Specifier checked(text);
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool uv_reads_specifier(std::string_view text) {
  const std::string mended = with_uv_punctuation(text);
  const auto is_read = [](const std::string& clause) { return uv_reads_clause(std::string(trim(clause))); };
  return mended.empty() || mended == "UNKNOWN" || std::ranges::all_of(split(mended, ','), is_read);
}

}  // namespace truewheel
