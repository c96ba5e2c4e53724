#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// Whether the wheel requires each sibling that it needs, and one at hand has the libraries.
void audit_siblings(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                    Findings& findings);

}  // namespace truewheel
