#pragma once

#include "bundler/audit/finding.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// Every extension module is one that the Pythons of the wheel's tags find and can start, and an `abi3` wheel keeps to
/// the stable ABI.
void audit_python_abi(const WheelContents& wheel, const MemberAccess& access, const Resolution& resolution,
                      Findings& findings);

}  // namespace truewheel
