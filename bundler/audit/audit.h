// Judges a wheel's binaries without looking at this machine's libraries.
// `check` reports all of it; `repair` holds its own output to it before the rename.
#pragma once

#include "bundler/audit/finding.h"
#include "bundler/policy/target.h"
#include "formats/python/site_packages.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

struct AuditRules {
  Target target;
  const Manifest& manifest;
  /// Set by `--site-packages`; siblings are then confirmed against it.
  const std::optional<std::vector<Distribution>>& installed;
  bool check_isa = true;
};

/// Everything below, and whether the tags are earned and every need and declaration is met.
void audit_wheel(const WheelContents& wheel, const AuditRules& rules, Findings& findings);

/// Layout, alignment, stack and bundled drivers: what no edit of names or search paths changes.
void audit_binaries(const Resolution& resolution, const Target& target, Findings& findings);
void audit_siblings(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                    Findings& findings);

}  // namespace truewheel
