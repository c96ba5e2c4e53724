#pragma once

#include "bundler/audit/finding.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// In an `abi3` or `abi3t` wheel, all that Python loads imports only what the stable ABI had in the tag's release.
/// Where abi3audit would object to a name that need not keep the file from loading, the finding is a note.
void audit_stable_abi(const WheelContents& wheel, const Resolution& resolution, Findings& findings);

}  // namespace truewheel
