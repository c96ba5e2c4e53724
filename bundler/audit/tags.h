// Whether the binaries are what the platform tags say.
#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

void audit_tags(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules, Findings& findings);

/// Other machines' binaries are data, but a module that Python would import is the mark of a cross build gone wrong.
void audit_foreign_modules(const WheelContents& wheel, const Target& target, Findings& findings);

}  // namespace truewheel
