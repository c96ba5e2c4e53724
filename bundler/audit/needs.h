#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// Whether each needed library is supplied, within reach, and has the symbol versions that are asked of it.
void audit_needs(const Resolution& resolution, const Target& target, Findings& findings);

}  // namespace truewheel
