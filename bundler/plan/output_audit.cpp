#include "bundler/plan/output_audit.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/audit/metadata.h"
#include "bundler/resolve/resolver.h"

namespace truewheel {
namespace {

/// The writer makes the archive and RECORD afresh, and compares them with the plan itself.
Findings audit_contents(const WheelContents& wheel, const AuditOptions& options) {
  Findings findings;
  audit_metadata(wheel, findings);
  // The text of another system's wheel may be edited too.
  const auto is_ours = [](const std::string& platform) { return platform == "any" || parse_platform_tag(platform); };
  if (std::ranges::all_of(wheel.name.platforms, is_ours)) audit_binaries(wheel, options, findings);
  return findings;
}

/// The findings of the input, each of which excuses one like it in the output.
class InheritedFindings {
 public:
  InheritedFindings(const Findings& of_input, const Plan& plan) {
    for (const Finding& finding : of_input.all()) {
      for (const Key& key : keys_of(finding, plan.renamed(finding.member))) keys_.insert(key);
    }
  }

  bool excuse(const Finding& finding) {
    bool all_known = true;
    for (const Key& key : keys_of(finding, finding.member)) {
      if (!keys_.extract(key)) all_known = false;
    }
    return all_known;
  }

 private:
  using Key = std::tuple<FindingCode, std::string, std::string>;

  static std::vector<Key> keys_of(const Finding& finding, const std::string& member) {
    // A need that was unmet and is still unmet is one finding, wherever the library now is.
    const FindingCode code =
        finding.code == FindingCode::library_unreachable ? FindingCode::library_missing : finding.code;
    // The `.dist-info` folder is no member, and its name follows the version.
    const std::string place = member.ends_with(".dist-info") ? ".dist-info" : member;
    std::vector<Key> keys;
    for (const std::string& subject : finding.subjects.empty() ? std::vector{std::string()} : finding.subjects)
      keys.emplace_back(code, place, subject);
    return keys;
  }

  std::multiset<Key> keys_;
};

/// Whether the output may not have the finding at all, whatever its severity and whatever the input had.
bool breaks_guarantee(const Finding& finding, Guarantee guarantee) {
  constexpr FindingCode about_tags[] = {FindingCode::tag_unearned, FindingCode::library_missing,
                                        FindingCode::libpython_needed};
  if (guarantee == Guarantee::repaired) return finding.kind().after_repair == AfterRepair::gone;
  return guarantee == Guarantee::earned_tags && contains(about_tags, finding.code);
}

/// Each need must be met by the very file that the plan chose for it.
void compare_suppliers(const WheelContents& output, const Plan& plan, const AuditOptions& options, Problems& problems) {
  const Target target = target_of(output, options.requested);
  const Manifest manifest = load_manifest({}, output, target, Purpose::check);
  const Resolution resolution = resolve_in_wheel(output, target, manifest);
  for (const Binary* binary : resolution.binaries) {
    const auto planned = plan.suppliers.find(binary->member);
    if (planned == plan.suppliers.end()) continue;
    for (const Need& need : binary->needs) {
      const auto member = planned->second.find(need.name);
      if (need.binary == nullptr || member == planned->second.end() || member->second == need.binary->member) continue;
      problems.add(
          "`{}` would load `{}` in place of `{}`, and no order of folders prevents it. Give the two different names.",
          binary->member, need.binary->member, member->second);
    }
  }
}

}  // namespace

std::vector<std::string> audit_output(const WheelContents& input, const WheelContents& output, const Plan& plan,
                                      const AuditOptions& options) {
  const bool is_repair = plan.guarantee == Guarantee::repaired;
  const Findings findings = audit_contents(output, options);
  std::optional<InheritedFindings> inherited;  // Most outputs give no cause to audit the input.
  const auto is_new = [&](const Finding& finding) {
    if (!inherited) inherited.emplace(audit_contents(input, options), plan);
    return !inherited->excuse(finding);
  };

  Problems problems;
  std::vector<std::string> warnings;
  for (const Finding& finding : findings.all()) {
    const bool can_stop = finding.is_error() && !(is_repair && finding.kind().after_repair == AfterRepair::reported);
    if (breaks_guarantee(finding, plan.guarantee) || (can_stop && is_new(finding))) {
      problems.add("the result would fail its check [{}]: {}", finding.kind().name,
                   is_repair ? finding.message : finding.text());
    } else if (is_repair ? finding.is_error() : !finding.is_error() && is_new(finding)) {
      // A repair has planned its own warnings, and adds the errors that it leaves. An edit tells what it brings.
      if (!contains(plan.warnings, finding.text())) warnings.push_back(finding.text());
    }
  }
  if (!plan.suppliers.empty()) compare_suppliers(output, plan, options, problems);
  problems.raise_if_any(is_repair ? ExitStatus::failed : ExitStatus::refused);
  return warnings;
}

}  // namespace truewheel
