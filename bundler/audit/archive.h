// Whether the archive holds what it says.
#pragma once

#include "bundler/audit/finding.h"
#include "bundler/contents/wheel_contents.h"

namespace truewheel {

/// ZIP structure, links and damaged members.
void audit_archive(const WheelContents& wheel, Findings& findings);

/// Where RECORD and the members disagree. Members that were not hashed are compared by size alone.
void audit_record(const WheelContents& wheel, const MemberAccess& access, Findings& findings);

}  // namespace truewheel
