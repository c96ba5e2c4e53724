#include "repair/check/check_report.h"

#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

#include "base/json/json.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/grouping.h"

namespace truewheel {
namespace {

constexpr int check_format = 1;

/// XML has no way to write control characters, or bytes that are not UTF-8.
std::string xml_text(const std::string& text) {
  std::string safe = printable(parse_json(json_text(text)).get<std::string>());
  for (const char* excluded : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) safe = replace_all(safe, excluded, "?");
  return safe;
}

/// Returns whether the case failed.
bool add_case(pugi::xml_node suite, const CheckedWheel& wheel, const FindingKind& kind, bool ignored) {
  pugi::xml_node test = suite.append_child("testcase");
  test.append_attribute("classname") = xml_text(base_name(wheel.path)).c_str();
  test.append_attribute("name") = std::string(kind.name).c_str();
  if (ignored) test.append_child("skipped").append_attribute("message") = "--ignore";
  std::string text;
  const Finding* fatal = nullptr;  // One code can have findings of several severities.
  for (const Finding& finding : wheel.findings) {
    if (finding.code != kind.code) continue;
    text += finding.message + "\n" + finding.remedy + "\n";
    if (wheel.is_fatal(finding) && (fatal == nullptr || (finding.is_error() && !fatal->is_error()))) fatal = &finding;
  }
  if (text.empty()) return false;
  pugi::xml_node detail = test.append_child(fatal != nullptr ? "failure" : "system-out");
  if (fatal != nullptr) {
    detail.append_attribute("type") = std::string(kind.name).c_str();
    detail.append_attribute("message") = xml_text(fatal->message).c_str();
  }
  detail.text() = xml_text(text).c_str();
  return fatal != nullptr;
}

}  // namespace

bool CheckedWheel::passed() const {
  return std::ranges::none_of(findings, [&](const Finding& finding) { return is_fatal(finding); });
}

std::string check_text(const CheckedWheel& wheel) {
  const std::string compared = wheel.baseline ? fmt::format("  Compared with {}\n", printable(*wheel.baseline)) : "";
  return fmt::format("{}: {} ({})\n{}{}", printable(wheel.path), wheel.passed() ? "passed" : "FAILED",
                     findings_count(wheel.findings), compared, findings_text(wheel.findings));
}

std::string check_json(const std::vector<CheckedWheel>& wheels) {
  Json list = Json::array();
  for (const CheckedWheel& wheel : wheels) {
    Json findings = Json::array();
    for (const Finding& finding : wheel.findings) {
      findings.push_back({{"code", finding.kind().name},
                          {"severity", severity_name(finding.severity())},
                          {"member", text_or_null(finding.member)},
                          {"message", finding.message},
                          {"remedy", finding.remedy}});
    }
    list.push_back({{"wheel", wheel.path}, {"passed", wheel.passed()}, {"findings", findings}});
    if (wheel.baseline) list.back()["baseline"] = *wheel.baseline;
  }
  return json_text(
      {{"format", check_format}, {"passed", std::ranges::all_of(wheels, &CheckedWheel::passed)}, {"wheels", list}});
}

std::string check_junit(const std::vector<CheckedWheel>& wheels, const std::vector<FindingCode>& ignored) {
  pugi::xml_document document;
  pugi::xml_node suites = document.append_child("testsuites");
  suites.append_attribute("name") = "truewheel check";
  for (const CheckedWheel& wheel : wheels) {
    pugi::xml_node suite = suites.append_child("testsuite");
    suite.append_attribute("name") = xml_text(base_name(wheel.path)).c_str();
    unsigned failures = 0;
    for (const FindingKind& kind : finding_kinds) {
      failures += add_case(suite, wheel, kind, contains(ignored, kind.code)) ? 1 : 0;
    }
    suite.append_attribute("tests") = static_cast<unsigned>(std::size(finding_kinds));
    suite.append_attribute("failures") = failures;
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace truewheel
