// PyPI's own rules are facts from `forklift/metadata.py` of https://github.com/pypi/warehouse.
#include "bundler/audit/pypi_metadata.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "formats/internet/addresses.h"
#include "formats/python/core_metadata.h"
#include "formats/python/requirement_grammar.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

size_t count_characters(std::string_view utf8) {
  return static_cast<size_t>(std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0) != 0x80; }));
}

/// PyPI drops a value that is empty, or is the `UNKNOWN` that distutils wrote for one.
std::vector<std::string> uploaded_values(const Metadata& metadata, std::string_view field) {
  std::vector<std::string> values = metadata.exact_values(field);
  std::erase_if(values, [](const std::string& value) { return value.empty() || trim(value) == "UNKNOWN"; });
  return values;
}

void check_uploaded_texts(const Metadata& metadata, Problems& refusals) {
  constexpr size_t longest_summary = 512;
  if (const auto version = parse_version(metadata.value("Version").value_or("")); version && !version->local.empty()) {
    refusals.add("the version has a local label, `+{}`", version->local);
  }
  for (const std::string& summary : uploaded_values(metadata, "Summary")) {
    if (count_characters(summary) <= longest_summary) continue;
    refusals.add("`Summary` has {} characters; the limit is {}", count_characters(summary), longest_summary);
  }
  if (!uploaded_values(metadata, "License").empty() && !uploaded_values(metadata, "License-Expression").empty()) {
    refusals.add("METADATA has both `License` and `License-Expression`; only the second may stay");
  }
}

void check_uploaded_addresses(const Metadata& metadata, Problems& refusals) {
  constexpr size_t longest_label = 32;
  for (const char* field : {"Author-email", "Maintainer-email"}) {
    for (const std::string& value : uploaded_values(metadata, field)) {
      const std::optional<std::string> address = single_email_address(value);
      if (address && !is_email_address(*address)) refusals.add("`{}` has the invalid address `{}`", field, *address);
    }
  }
  const auto check_url = [&](std::string_view field, const std::string& url) {
    if (!is_web_address(url)) refusals.add("`{}` needs an `http` or `https` URL, not `{}`", field, url);
  };
  for (const char* field : {"Home-page", "Download-URL"}) {
    for (const std::string& url : uploaded_values(metadata, field)) check_url(field, url);
  }
  for (const std::string& value : metadata.exact_values("Project-URL")) {
    const auto [label, url] = split_project_url(value);
    if (label.empty() || count_characters(label) > longest_label) {
      refusals.add("`Project-URL: {}` needs a label of 1 to {} characters before a comma", value, longest_label);
    } else {
      check_url("Project-URL: " + label, url);
    }
  }
}

void check_uploaded_requirements(const Metadata& metadata, Problems& refusals) {
  for (const std::string_view field : {"Requires-Dist", "Provides-Dist", "Obsoletes-Dist"}) {
    for (const std::string& value : uploaded_values(metadata, field)) {
      if (const std::optional<std::string> defect = requirement_defect(value, RequirementReader::packaging)) {
        // The format's own rules cover the first.
        if (field != "Requires-Dist") refusals.add("`{}: {}` is invalid: {}", field, value, *defect);
      } else if (has_text(value.substr(0, value.find(';')), "@")) {
        refusals.add("`{}: {}` requires a URL", field, value);
      }
    }
  }
}

/// PyPI's list gains entries every month, so a copy of it would refuse new ones. These parts of it stay as they are.
void check_uploaded_classifiers(const Metadata& metadata, Problems& refusals) {
  const std::vector<std::string> open_categories{
      "Environment :: *",      "Framework :: *", "Intended Audience :: *",    "License :: *", "Natural Language :: *",
      "Operating System :: *", "Topic :: *",     "Programming Language :: *", "Typing :: *"};
  constexpr std::string_view statuses[] = {"1 - Planning",          "2 - Pre-Alpha", "3 - Alpha",   "4 - Beta",
                                           "5 - Production/Stable", "6 - Mature",    "7 - Inactive"};
  for (const std::string& value : uploaded_values(metadata, "Classifier")) {
    const auto is_it = [&](std::string_view status) {
      return value == fmt::format("Development Status :: {}", status);
    };
    if (any_glob_matches(open_categories, value) ? trim(value) == value : std::ranges::any_of(statuses, is_it))
      continue;
    refusals.add("`Classifier: {}` is not in PyPI's list", value);
  }
}

void check_uploaded_licences(const WheelContents& wheel, const Metadata& metadata, Findings& findings) {
  if (!has_licence_files(metadata)) return;
  std::set<std::string_view> members;
  for (const Member& member : wheel.members) members.insert(member.name);
  for (const std::string& file : metadata.exact_values("License-File")) {
    const std::string member = wheel.dist_info + "/licenses/" + file;
    if (members.contains(member)) continue;
    findings.add(FindingCode::pypi_refusal, member,
                 fmt::format("the `License-File` `{}` is not in `.dist-info/licenses`", file));
  }
}

}  // namespace

void audit_pypi_metadata(const WheelContents& wheel, Findings& findings) {
  const Metadata metadata(wheel.metadata);
  Problems refusals;
  if (!is_utf8(wheel.metadata)) refusals.add("METADATA is not UTF-8");
  if (!mark_of(wheel.metadata).empty()) refusals.add("METADATA starts with a byte order mark");
  for (const std::string& defect : core_metadata_defects(metadata)) refusals.add("{}", defect);
  check_uploaded_texts(metadata, refusals);
  check_uploaded_addresses(metadata, refusals);
  check_uploaded_requirements(metadata, refusals);
  check_uploaded_classifiers(metadata, refusals);
  for (const std::string& refusal : refusals.messages()) {
    findings.add(FindingCode::pypi_refusal, wheel.dist_info + "/METADATA", refusal);
  }
  check_uploaded_licences(wheel, metadata, findings);
}

}  // namespace truewheel
