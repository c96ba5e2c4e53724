// What stops pip or uv from installing a wheel. One of the two is enough: a wheel's users have both.
// Each rule here is held against the real programs by a test, and nothing that both install is reported.
#pragma once

#include "bundler/audit/finding.h"
#include "bundler/contents/wheel_contents.h"

namespace truewheel {

/// The file name, the fields of METADATA and WHEEL that installers read, and the members' names.
void audit_installable(const WheelContents& wheel, Findings& findings);

void audit_entry_points(const WheelContents& wheel, const MemberAccess& access, Findings& findings);

/// The same for the text of an `entry_points.txt`.
std::vector<std::string> entry_point_defects(std::string_view text);

}  // namespace truewheel
