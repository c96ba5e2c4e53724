#include "bundler/audit/regression.h"

#include <fmt/core.h>

#include "bundler/audit/regression_rules.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/resolve/resolver.h"

namespace truewheel {
namespace {

/// The audit of the wheel itself has reported a record that cannot be read.
Manifest declarations_for_comparing(const WheelContents& wheel, const Target& target, const AuditOptions& options) {
  Findings reported_already;
  const auto read_record = [&] { parse_declarations(*wheel.declarations); };
  if (wheel.declarations && !succeeds(FindingCode::declarations_unreadable, reported_already, read_record)) {
    WheelContents undeclared = wheel;
    undeclared.declarations.reset();
    return declarations_for_comparing(undeclared, target, options);
  }
  return audited_manifest(wheel, target, options);
}

/// Nothing for a pure wheel, and for one whose platform the audit has found fault with.
std::optional<Target> target_for_comparing(const WheelContents& wheel) {
  std::optional<Target> target;
  Findings reported_already;
  succeeds(FindingCode::wrong_architecture, reported_already, [&] { target = target_if_any(wheel); });
  return target;
}

void apply_regression_rules(const WheelContents& wheel, const WheelContents& baseline,
                            const std::vector<WheelName>& beside, const AuditOptions& options, Findings& findings) {
  const ReleasePair pair{wheel, baseline, Counterparts(wheel, baseline), Counterparts(baseline, wheel)};
  audit_growth(pair, findings);
  const std::optional<Target> target = target_for_comparing(wheel);
  if (!target) return audit_lost_gpus(pair, findings);
  const Manifest manifest = declarations_for_comparing(wheel, *target, options);
  const Resolution resolution = resolve_in_wheel(wheel, *target, manifest);
  // A text report tells the first few causes of each severity, so the rules that can find many come last.
  audit_newer_libc(pair, resolution, beside, findings);
  audit_gained_instructions(pair, *target, findings);
  audit_lost_gpus(pair, findings);
  audit_lost_libraries(pair, resolution, {*target, manifest, options.installed}, findings);
}

void report_baseline_that_is_not_earlier(const WheelContents& baseline, BaselineStanding::Age age, Findings& findings) {
  const bool is_later = age == BaselineStanding::Age::later;
  Finding& finding = findings.add(FindingCode::regression, "",
                                  fmt::format("the baseline ({}) is {}", baseline.name.version,
                                              is_later ? "a later release than the wheel"
                                                       : "of the wheel's own version, since no earlier one matches"));
  finding.milder = Severity::note;
  finding.cause = "not earlier";
  finding.remedy = "Give the last release to `--baseline`, and the new one as the wheel to check.";
}

/// A warning, since its successor may be checked in another run.
void report_dropped_wheel(const std::string& name, Findings& findings) {
  Finding& finding = findings.add(
      FindingCode::regression, "",
      fmt::format("the baseline's release also had `{}`, and no wheel in this run serves so old a libc", name));
  finding.milder = Severity::warning;
  finding.cause = "dropped wheel";
  finding.remedy =
      "If this release has such a wheel too, check them together, or give `--baseline` only this wheel's last release.";
}

/// No user of the baseline can install the wheel, so none provably loses anything.
Finding softened_for_another_python(Finding finding, BaselineStanding::Python python) {
  if (python == BaselineStanding::Python::shared || finding.is_note()) return finding;
  finding.milder = python == BaselineStanding::Python::added ? Severity::note : Severity::warning;
  finding.remedy += std::string(finding.remedy.empty() ? "" : " ") + "The baseline is for another Python.";
  return finding;
}

}  // namespace

Surveys baseline_surveys(uint64_t wheel_size, uint64_t baseline_size) {
  return {.gpu_code = true, .instructions = true, .parts = grew_by_over_a_tenth(wheel_size, baseline_size)};
}

void audit_regressions(const WheelContents& wheel, const WheelContents& baseline, const BaselineStanding& standing,
                       const AuditOptions& options, Findings& findings) {
  if (standing.age != BaselineStanding::Age::as_meant)
    report_baseline_that_is_not_earlier(baseline, standing.age, findings);
  if (standing.dropped_wheel) report_dropped_wheel(*standing.dropped_wheel, findings);
  Findings found;
  apply_regression_rules(wheel, baseline, standing.beside, options, found);
  for (const Finding& finding : found.all()) findings.add(softened_for_another_python(finding, standing.python));
}

void report_no_baseline(const std::string& why, Findings& findings) {
  Finding& finding =
      findings.add(FindingCode::regression, "", "the wheel was not compared, since no baseline matches it: " + why);
  finding.milder = Severity::note;
  finding.remedy = "Unless it is the first of its kind, add its last release to `--baseline`.";
}

}  // namespace truewheel
