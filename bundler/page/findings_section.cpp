#include "bundler/page/findings_section.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/text/text.h"
#include "bundler/audit/grouping.h"
#include "bundler/page/markup.h"

namespace truewheel {
namespace {

std::string each_finding_html(std::span<const Finding> findings) {
  constexpr size_t most = 200;
  std::string items;
  for (const Finding& finding : findings.first(std::min(findings.size(), most)))
    items += "<li>" + prose_html(finding.message) + "</li>\n";
  if (findings.size() > most)
    items += fmt::format("<li>And {} more, which <code>check -v</code> lists.</li>", findings.size() - most);
  return fmt::format("<details><summary>Each of the {}</summary><ul>{}</ul></details>", findings.size(), items);
}

/// Its indented lines are text to copy into a manifest.
std::string remedy_html(const std::string& remedy) {
  std::string html;
  for (const std::string_view line : split_lines(remedy)) {
    html +=
        line.starts_with("  ") ? "<samp>" + name_html(trim(line)) + "</samp>" : "<span>" + prose_html(line) + "</span>";
  }
  return R"(<p class="remedy">)" + html + "</p>\n";
}

std::string finding_card_html(const std::vector<Finding>& findings) {
  const std::vector<Finding> groups = grouped(findings);
  std::string body;
  for (const Finding& group : groups) {
    body += "<p>" + prose_html(group.message) + "</p>\n";
    if (!group.remedy.empty()) body += remedy_html(group.remedy);
  }
  if (groups.size() < findings.size()) body += each_finding_html(findings);
  return fmt::format(R"(<article class="card finding {0}"><h3><span class="severity">{0}</span> <code>{1}</code>{2})"
                     "</h3>\n{3}</article>\n",
                     severity_name(findings.front().severity()), findings.front().kind().name,
                     findings.size() > 1 ? fmt::format(" <small>{} findings</small>", findings.size()) : "", body);
}

}  // namespace

std::string verdict_html(const std::vector<Finding>& findings) {
  const bool fails = std::ranges::any_of(findings, &Finding::is_error);
  const bool is_clean = std::ranges::all_of(findings, &Finding::is_note);
  const std::string_view passing = is_clean ? "Passes check" : "Passes with warnings";
  const std::string_view passing_class = is_clean ? "sound" : "warning";
  return fmt::format(R"(<a id="verdict" class="{}" href="#findings"><strong>{}</strong> <span>{}</span></a>)",
                     fails ? "error" : passing_class, fails ? "Fails check" : passing, findings_count(findings));
}

std::string findings_section_html(const std::vector<Finding>& findings) {
  if (findings.empty()) return R"(<p class="card empty"><code>truewheel check</code> finds nothing to report.</p>)";
  std::map<Severity, std::map<FindingCode, std::vector<Finding>>, std::greater<>> by_severity;
  for (const Finding& finding : findings) by_severity[finding.severity()][finding.code].push_back(finding);
  std::string html;
  for (const auto& [severity, by_code] : by_severity) {
    for (const auto& [code, of_code] : by_code) html += finding_card_html(of_code);
  }
  return html;
}

}  // namespace truewheel
