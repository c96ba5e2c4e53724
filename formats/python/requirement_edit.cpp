#include "formats/python/requirement_edit.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "base/text/spelling.h"
#include "base/text/text.h"
#include "formats/python/requirement.h"
#include "formats/python/requirement_grammar.h"
#include "formats/python/site_packages.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

/// Markers that differ only in spaces and quotes are the same marker.
std::string marker_key(std::string_view marker) {
  return join(split_list(replace_all(marker, "'", "\""), " \t"), "");
}

/// Up to its extras or version, as it was spelled.
std::string_view name_in(std::string_view text) {
  text = trim(text);
  return text.substr(0, text.find_first_of(" \t[(=!<>~@;"));
}

std::string requirement_text(std::string_view typed, const Requirement& old) {
  const Requirement wanted = parse_requirement(typed);
  std::string text(name_in(typed));
  const bool gives_extras = trim(trim(typed).substr(text.size())).starts_with('[');
  const std::vector<std::string>& extras = gives_extras ? wanted.extras : old.extras;
  if (!extras.empty()) text += "[" + join(extras, ",") + "]";
  // A URL may hold `@` and `;`, so spaces set it apart.
  const std::string gap = wanted.specifier.starts_with('@') ? " " : "";
  text += gap + wanted.specifier;
  return old.marker.empty() ? text : text + gap + "; " + old.marker;
}

/// Its clauses, in any order and with any spaces.
std::set<std::string> specifier_key(std::string_view specifier) {
  const std::vector<std::string> clauses = split_list(join(split_list(specifier, " \t"), ""), ",");
  return {clauses.begin(), clauses.end()};
}

void require_provided_extras(const Metadata& metadata, const Requirement& wanted) {
  std::vector<std::string> provided = metadata.values("Provides-Extra");
  std::ranges::transform(provided, provided.begin(), normal_name);
  for (const std::string& extra : extras_in_marker(wanted.marker)) {
    if (contains(provided, extra)) continue;
    fail("it has no extra `{}`, so no installer would use the requirement{}", extra, did_you_mean(extra, provided));
  }
}

}  // namespace

void check_new_requirements(const std::vector<std::string>& texts) {
  std::set<std::pair<std::string, std::string>> seen;
  for (const std::string& text : texts) {
    try {
      const Requirement requirement = parse_requirement(text);
      [[maybe_unused]] const Specifier checked(requirement.specifier.starts_with('@') ? "" : requirement.specifier);
      if (!seen.emplace(requirement.name, marker_key(requirement.marker)).second) {
        fail("`{}` is given twice", requirement.name);
      }
    } catch (const Error& error) {
      refuse("`--set-requirement`: {}", error.what());
    }
  }
}

std::string set_requirement(Metadata& metadata, const std::string& text) {
  const Requirement wanted = parse_requirement(text);
  const std::vector<std::string> fields = metadata.values("Requires-Dist");
  std::vector<std::string> names;
  std::vector<std::string> same_named;
  std::vector<size_t> matches;
  for (size_t i = 0; i < fields.size(); ++i) {
    names.push_back(normal_name(name_in(fields[i])));
    if (names.back() != wanted.name) continue;
    same_named.push_back(fields[i]);
    if (wanted.marker.empty() || marker_key(parse_requirement(fields[i]).marker) == marker_key(wanted.marker)) {
      matches.push_back(i);
    }
  }
  if (same_named.empty()) fail("it does not require `{}`{}", wanted.name, did_you_mean(wanted.name, names));
  if (matches.empty()) fail("no requirement has the marker of `{}`; it has {}", text, join_quoted(same_named));
  if (matches.size() > 1) {
    fail("it has {} requirements on `{}`: {}\nTo choose one, add its marker to `--set-requirement`.", same_named.size(),
         wanted.name, join_quoted(same_named));
  }
  const std::string& old = fields[matches.front()];
  const std::string replacement = requirement_text(text, parse_requirement(old));
  if (replacement != old) metadata.replace("Requires-Dist", matches.front(), replacement);
  return old;
}

void check_added_requirements(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    const std::optional<std::string> defect = requirement_defect(text, RequirementReader::installers);
    if (defect) refuse("`--add-requirement`: `{}` is not a requirement: {}", text, *defect);
  }
}

void add_requirement(Metadata& metadata, const std::string& text) {
  const Requirement wanted = parse_requirement(text);
  if (wanted.name == normal_name(metadata.value("Name").value_or("")) && wanted.extras.empty()) {
    fail("`{}` cannot require itself", wanted.name);
  }
  require_provided_extras(metadata, wanted);
  std::optional<std::string> other_versions;
  for (const Requirement& old : requirements_of(metadata)) {
    if (old.name != wanted.name || marker_key(old.marker) != marker_key(wanted.marker)) continue;
    if (!std::ranges::is_permutation(old.extras, wanted.extras)) continue;
    if (wanted.specifier.empty() || specifier_key(old.specifier) == specifier_key(wanted.specifier)) return;
    other_versions = old.name + old.specifier;
  }
  if (other_versions) {
    fail("it requires `{}` already; `--set-requirement` changes that to `{}`", *other_versions, text);
  }
  metadata.add("Requires-Dist", text);
}

}  // namespace truewheel
