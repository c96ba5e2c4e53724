#include "bundler/plan/output_audit.h"

#include "bundler/resolve/resolver.h"

namespace truewheel {
namespace {

void compare_suppliers(const Resolution& resolution, const Plan& plan, Problems& problems) {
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

void verify_repair(const WheelContents& finished, const Plan& plan, const RepairOptions& options) {
  const Target target = target_of(finished, options.tags.requested);
  const Manifest manifest = load_manifest({}, finished, target, Purpose::check);
  const std::optional<std::vector<Distribution>> nothing_installed;
  Findings findings;
  audit_wheel(finished, {target, manifest, nothing_installed, options.tags.check_isa}, findings);
  Problems problems;
  for (const Finding& finding : findings.all()) {
    const std::string_view code = finding.kind->code;
    if ((finding.is_error() && code != "page-alignment") || code == "build-path" || code == "needs-preload") {
      problems.add("the repaired wheel fails its check: {}", finding.message);
    }
  }
  compare_suppliers(resolve(binaries_of(finished, target), {target, &most_lenient_policy(target), manifest, nullptr}),
                    plan, problems);
  problems.raise_if_any();
}

}  // namespace truewheel
