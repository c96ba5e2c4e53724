#include "bundler/report/policy_results.h"

#include "base/errors/error.h"
#include "bundler/plan/tags.h"
#include "bundler/resolve/resolver.h"

namespace truewheel {
namespace {

std::map<std::string, std::string> external_libraries(const Resolution& resolution) {
  std::map<std::string, std::string> external;
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (need.reached || need.supplier == Supplier::system || need.supplier == Supplier::excluded) continue;
      if (!binary->optional) external.emplace(need.name, need.binary != nullptr ? need.binary->source : "");
    }
  }
  return external;
}

}  // namespace

PolicyResults evaluate_policies(const WheelContents& wheel, const MemberAccess& access, const Target& target,
                                const Manifest& manifest, SystemLibraries& system, bool check_isa) {
  PolicyResults results{.fallback_tag = fmt::format("linux_{}", target.architecture->name)};
  const std::string oldest_musl = bundling_policy(wheel, target, {}).libc_version;
  for (const Policy& policy : policies_for(*target.architecture, target.libc)) {
    if (target.libc == Libc::musl && !policy.promises_libc(oldest_musl)) continue;
    if (results.by_policy.empty() || results.by_policy.back().policy->libraries != policy.libraries) {
      results.resolutions.push_back(
          resolve(binaries_of(wheel, target), {target, &policy, manifest, &system, &wheel, &access}));
    }
    const Resolution& resolution = results.resolutions.back();
    results.by_policy.push_back(
        {&policy, &resolution, violations_of(policy, resolution, check_isa), external_libraries(resolution)});
  }
  return results;
}

}  // namespace truewheel
