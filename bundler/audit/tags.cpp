#include "bundler/audit/tags.h"

#include <set>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/resolve/violations.h"
#include "formats/elf/path_tokens.h"

namespace truewheel {
namespace {

/// Needs are resolved under the most lenient policy, which leaves to the system some libraries that an older tag does
/// not promise. The declarations may say that something else supplies those.
void drop_declared(const Policy& policy, const Manifest& manifest, std::vector<Violation>& violations) {
  std::erase_if(violations, [&](const Violation& violation) {
    const std::string& name = violation.library;
    if (name.empty() || violation.of_own_copy || policy.allows_library(name)) return false;
    return matching_pattern(manifest.exclude, name) != nullptr || manifest.sibling_with(name) != nullptr;
  });
}

/// Before 2.28, glibc takes `$ORIGIN.libs` for plain text. A repair respells such entries, so only a check meets them.
void add_token_violations(const Policy& policy, const Resolution& resolution, std::vector<Violation>& violations) {
  if (policy.libc == Libc::musl || policy.promises_libc("2_28")) return;
  for (const Binary* binary : resolution.binaries) {
    if (std::ranges::none_of(binary->needs, &Need::reached)) continue;
    for (const std::string& entry : binary->elf->search_path()) {
      if (starts_at_origin(entry) || !portable_spelling(entry, Libc::glibc).starts_with("${ORIGIN}") || entry[0] != '$')
        continue;
      violations.push_back(
          {Violation::Kind::version, "", "",
           fmt::format("`{}` searches `{}`, which needs glibc 2.28 or braces", binary->member, entry)});
    }
  }
}

void audit_tag(const std::string& platform, const PlatformTag& tag, const Resolution& resolution,
               const AuditRules& rules, std::set<std::string>& reported_policies, Findings& findings) {
  TagResult result = evaluate_tag(tag, resolution, rules.check_isa);
  if (!result.some_binary_runs) {
    findings.add(FindingCode::wrong_architecture, "", fmt::format("no binary in the wheel runs on `{}`", platform));
    return;
  }
  if (!result.policy) {
    findings.add(FindingCode::tag_unearned, "",
                 fmt::format("`{}` is older than any system with that architecture", platform));
    return;
  }
  drop_declared(*result.policy, rules.manifest, result.violations);
  add_token_violations(*result.policy, resolution, result.violations);
  if (result.violations.empty() || !reported_policies.insert(result.policy->name).second) return;

  const Policy* best = best_policy(rules.target, resolution, rules.check_isa);
  Finding& finding =
      findings.add(FindingCode::tag_unearned, "",
                   fmt::format("`{}` is not earned:\n{}", platform, explain_violations(result.violations, best)));
  for (const Violation& violation : result.violations)
    finding.subjects.push_back(result.policy->name + " " + violation.message);
}

}  // namespace

void audit_tags(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules, Findings& findings) {
  std::set<std::string> reported_policies;  // `manylinux2014` and `manylinux_2_17` are one.
  for (const std::string& platform : wheel.name.platforms) {
    const std::optional<PlatformTag> tag = parse_platform_tag(platform);
    if (!tag) {
      findings.add(FindingCode::tag_unearned, "", fmt::format("the wheel is tagged `{}` but holds binaries", platform));
    } else if (!tag->libc()) {
      if (tag->is_armv6) continue;  // There is no better tag.
      findings.add(FindingCode::tag_not_portable, "",
                   fmt::format("`{}` promises nothing about the user's system", platform));
    } else {
      audit_tag(platform, *tag, resolution, rules, reported_policies, findings);
    }
  }
}

void audit_foreign_modules(const WheelContents& wheel, const Target& target, Findings& findings) {
  for (const Member& member : wheel.members) {
    if (!member.is_binary() || architecture_of(member.elf->identity) == target.architecture) continue;
    const Architecture& other = *architecture_of(member.elf->identity);
    const bool says_so = has_text(member.name, other.name) || has_text(member.name, other.multiarch);
    if (says_so || !is_extension_module(*member.elf, member.name)) continue;
    findings.add(FindingCode::wrong_architecture, member.name,
                 fmt::format("the extension module `{}` is built for {}", member.name, other.name));
  }
}

}  // namespace truewheel
