// Holds a planned or written wheel to the audit of `check`, before it gets its name.
//
// An error stops the wheel unless the input had it already, since a small edit cannot answer for the rest of a wheel.
// For example, a wheel whose `ext.so` lacks a library may have its version changed, but may not gain a library that
// lacks one. The plan's `Guarantee` demands more of new tags and of a repair.
#pragma once

#include <string>
#include <vector>

#include "bundler/audit/audit.h"
#include "bundler/plan/plan.h"

namespace truewheel {

/// Fails with every finding that stops the output. Returns what else the user should hear of it. Both are grouped.
/// Both wheels must hold the ELF facts of the same members, apart from those that the plan adds.
std::vector<std::string> audit_output(const WheelContents& input, const MemberAccess& input_access,
                                      const WheelContents& output, const Plan& plan, const AuditOptions& options);

}  // namespace truewheel
