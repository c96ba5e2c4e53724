#pragma once

#include "bundler/audit/finding.h"
#include "bundler/policy/target.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// Warns of library names that a file holds, may pass to `dlopen`, and would not find. A filter's library is
/// found the same way, and its absence is an error.
void audit_dlopen(const Resolution& resolution, const Target& target, const Manifest& manifest, Findings& findings);

}  // namespace truewheel
