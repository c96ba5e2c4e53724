#include "runtime/trial/trial_report.h"

#include <fmt/core.h>

#include "base/json/json.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/grouping.h"

namespace truewheel {
namespace {

constexpr int trial_format = 1;

/// Paths of the scratch environment, which is gone by the time they are read, become those of members.
std::string without_scratch(const Stage& stage, const std::string& text) {
  return replace_all(replace_all(text, stage.environment->site() + "/", ""), stage.environment->prefix() + "/", "");
}

bool libraries_were_watched(const TrialReport& report) {
  return report.stage.platform.target.libc == Libc::glibc || report.evidence.away.files_were_watched;
}

std::string trial_header(const TrialReport& report) {
  const Platform& platform = report.stage.platform;
  const Evidence& evidence = report.evidence;
  std::string text = report.stage.wheel.name.file_name() + "\n";
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) text += fmt::format("  {:<10} {}\n", std::string(name) + ":", value);
  };
  add("Python", fmt::format("{} {}{}, {}", platform.python.implementation, platform.python.version,
                            platform.python.abi_flags, platform.python.base_executable));
  add("Root", platform.root);
  if (!platform.emulator.empty())
    add("Processor",
        fmt::format("{}, under {}", platform.cpu.empty() ? "the newest" : platform.cpu, base_name(platform.emulator)));
  add("Machine", evidence.away.is_hidden ? "hidden with bubblewrap" : "not hidden, since " + evidence.why_not_hidden);
  add("Watched", evidence.away.files_were_watched ? "libraries and files"
                 : libraries_were_watched(report) ? "libraries, but not files, since ptrace does not work here"
                                                  : "nothing, since ptrace does not work here and musl keeps no log");
  const size_t imported = evidence.away.count(Ending::passed);
  if (report.stage.job.command.empty())
    add("Imported", fmt::format("{} of {}", imported, counted(report.stage.modules.size(), "module", "modules")));
  return text;
}

std::string indented(std::string_view text, std::string_view margin) {
  std::string result;
  for (const std::string_view line : split_lines(text)) result += fmt::format("{}{}\n", margin, line);
  return result;
}

std::string trial_finding_text(const TrialFinding& finding) {
  const std::string message = replace_all(finding.message, "\n", "\n    ");
  return fmt::format("{} [{}]: {}\n", severity_name(finding.severity), finding.code, message) +
         indented(finding.output, "    | ") + indented(finding.remedy, "    ");
}

std::string closing_line(const Verdict& verdict) {
  if (verdict.passed()) return "passed";
  if (verdict.name == "outside") return "FAILED: it ran, but with things from outside";
  if (verdict.name == "illegal-instruction") return "FAILED: it met an illegal instruction";
  return verdict.name == "failed" ? "FAILED: it did not run" : "FAILED: it " + verdict.name;
}

Json outside_libraries_json(const TrialReport& report) {
  constexpr std::string_view ways[] = {"linked", "opened", "ctypes"};
  constexpr std::string_view concerns[] = {"wheel", "indirect", "supplied", "optional", "others"};
  const Stage& stage = report.stage;
  Json list = Json::array();
  for (const OutsideLibrary& library : report.evidence.outsiders.libraries) {
    const bool is_asked_by_package = library.is_by_member || library.is_by_distribution || library.is_wheels_concern();
    if (!is_asked_by_package || supply_of(library.name, stage.platform.target, stage.manifest) == Supply::policy)
      continue;
    list.push_back({{"name", without_scratch(stage, library.name)},
                    {"path", text_or_null(library.path)},
                    {"requester", without_scratch(stage, library.requester)},
                    {"way", ways[static_cast<size_t>(library.way)]},
                    {"concern", concerns[static_cast<size_t>(library.concern)]},
                    {"distribution", text_or_null(library.distribution)}});
  }
  return list;
}

}  // namespace

std::string trial_text(const TrialReport& report) {
  std::string findings;
  for (const TrialFinding& finding : report.verdict.findings) findings += trial_finding_text(finding);
  std::string text = trial_header(report) + "\n";
  if (!findings.empty()) text += without_scratch(report.stage, findings) + "\n";
  if (!report.manifest.empty()) text += "Add this to the manifest, and repair again:\n\n" + report.manifest + "\n";
  return printable(text + closing_line(report.verdict) + "\n");
}

std::string trial_json(const TrialReport& report) {
  const Stage& stage = report.stage;
  const Evidence& evidence = report.evidence;
  Json imports = Json::array();
  for (const Attempt& attempt : evidence.away.attempts) {
    if (attempt.module != nullptr)
      imports.push_back({{"module", attempt.module->name}, {"result", ending_name(attempt.ending)}});
  }
  Json paths = Json::array();
  for (const OutsidePath& path : evidence.outsiders.paths)
    paths.push_back({{"path", path.path}, {"member", path.holder}, {"used", path.used}});
  Json findings = Json::array();
  for (const TrialFinding& finding : report.verdict.findings) {
    findings.push_back({{"code", finding.code},
                        {"severity", severity_name(finding.severity)},
                        {"message", without_scratch(stage, finding.message)},
                        {"remedy", finding.remedy},
                        {"output", without_scratch(stage, finding.output)}});
  }
  const Python& python = stage.platform.python;
  return json_text(
      {{"format", trial_format},
       {"wheel", stage.wheel.name.file_name()},
       {"passed", report.verdict.passed()},
       {"verdict", report.verdict.name},
       {"python",
        {{"executable", python.base_executable},
         {"implementation", python.implementation},
         {"version", python.version}}},
       {"root", text_or_null(stage.platform.root)},
       {"cpu", text_or_null(stage.platform.cpu)},
       {"hidden", evidence.away.is_hidden},
       {"why_not_hidden", text_or_null(evidence.why_not_hidden)},
       {"watched", {{"libraries", libraries_were_watched(report)}, {"files", evidence.away.files_were_watched}}},
       {"imports", imports},
       {"status", stage.job.command.empty() ? Json() : Json(evidence.away.attempts.front().status)},
       {"libraries", outside_libraries_json(report)},
       {"paths", paths},
       {"findings", findings},
       {"manifest", report.manifest}});
}

}  // namespace truewheel
