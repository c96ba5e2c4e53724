#include "remote/pages/yanks.h"

#include <utility>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "formats/python/requirement.h"
#include "formats/python/version.h"
#include "remote/index/selection.h"

namespace truewheel {
namespace {

constexpr std::string_view glob_signs = "*?[";

/// What follows the project's name, however that is spelt: `-1.0*` of `Demo_Pkg-1.0*`.
std::optional<std::string> after_project_name(const std::string& name, const std::string& project) {
  for (size_t end = name.find_first_of("-*?["); end != std::string::npos; end = name.find_first_of("-*?[", end + 1)) {
    if (normal_name(name.substr(0, end)) == project) return name.substr(end);
  }
  return std::nullopt;
}

/// `start` is the glob up to its first sign. Only a source distribution may have `-` in its project's name.
std::string project_of_glob(std::string_view start, bool is_of_wheels) {
  for (size_t dash = start.find('-'); dash != std::string_view::npos; dash = start.find('-', dash + 1)) {
    const bool version_follows = dash + 1 == start.size() || (start[dash + 1] >= '0' && start[dash + 1] <= '9');
    if (is_of_wheels || version_follows) return normal_name(start.substr(0, dash));
  }
  return normal_name(start);
}

bool yank_rule_matches(const YankRule& rule, const ListedFile& file) {
  if (!rule.specifier) {
    const std::optional<std::string> glob = after_project_name(rule.typed, rule.project);
    const std::optional<std::string> rest = after_project_name(file.name, rule.project);
    return file.name == rule.typed || (glob && rest && glob_matches(*glob, *rest));
  }
  const std::optional<Version> version = version_of(file, rule.project);
  return version && Specifier(*rule.specifier).allows(*version);
}

}  // namespace

YankRule parse_yank_rule(const std::string& typed, std::optional<std::string> reason) {
  if (reason && !is_utf8(*reason)) refuse("`--reason` must be UTF-8");
  YankRule rule{.typed = std::string(trim(typed)), .reason = std::move(reason)};
  const std::string_view text = rule.typed;
  const std::string_view name = text.substr(0, text.find_first_not_of(name_letters));
  if (const std::optional<std::string> project = project_of_file(rule.typed)) {
    rule.project = *project;
  } else if (const std::string_view rest = trim(text.substr(name.size())); !rest.empty() && is_specifier(rest)) {
    rule.project = normal_name(name);
    rule.specifier = rest;
  } else if (const size_t sign = text.find_first_of(glob_signs); sign != std::string_view::npos) {
    rule.project = project_of_glob(text.substr(0, sign), text.ends_with(".whl"));
  }
  if (!is_valid_name(rule.project)) {
    refuse("`{}` names neither versions, as `demo==1.0` does, nor files, as `demo-1.0-*.whl` does", typed);
  }
  return rule;
}

bool apply_yank_rule(const YankRule& rule, ListedFile& file) {
  if (!yank_rule_matches(rule, file)) return false;
  // To yank again without a reason keeps the one that was given.
  if (!rule.reason || !rule.reason->empty() || !file.yanked) file.yanked = rule.reason;
  return true;
}

void apply_yank_rules(const std::vector<YankRule>& rules, const std::string& project, std::vector<PagedFile>& files) {
  for (const YankRule& rule : rules) {
    if (rule.project != project) continue;
    bool matched = false;
    for (PagedFile& file : files) matched = apply_yank_rule(rule, file.link) || matched;
    if (!matched) fail("no file on the page of `{}` matches `{}`", project, rule.typed);
  }
}

}  // namespace truewheel
