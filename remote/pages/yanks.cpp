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

bool yank_rule_matches(const YankRule& rule, const ListedFile& file) {
  if (!rule.specifier) return file.name == rule.typed || glob_matches(rule.typed, file.name);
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
  } else if (text.ends_with(".whl") && has_text(name, "-")) {
    rule.project = normal_name(name.substr(0, name.find('-')));
  } else if (const std::string_view rest = trim(text.substr(name.size())); !rest.empty() && is_specifier(rest)) {
    rule.project = normal_name(name);
    rule.specifier = rest;
  }
  if (!is_valid_name(rule.project)) {
    refuse("`{}` names neither versions, as `demo==1.0` does, nor files, as `demo-1.0-*.whl` does", typed);
  }
  return rule;
}

void apply_yank_rules(const std::vector<YankRule>& rules, const std::string& project, std::vector<PagedFile>& files) {
  for (const YankRule& rule : rules) {
    if (rule.project != project) continue;
    bool matched = false;
    for (PagedFile& file : files) {
      if (!yank_rule_matches(rule, file.link)) continue;
      matched = true;
      // To yank again without a reason keeps the one that was given.
      if (!rule.reason || !rule.reason->empty() || !file.link.yanked) file.link.yanked = rule.reason;
    }
    if (!matched) fail("no file on the page of `{}` matches `{}`", project, rule.typed);
  }
}

}  // namespace truewheel
