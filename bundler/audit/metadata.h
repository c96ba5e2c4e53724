#pragma once

#include "bundler/audit/finding.h"
#include "bundler/contents/wheel_contents.h"

namespace truewheel {

/// The file name, `.dist-info`, WHEEL and METADATA must agree, and be such that installers take them.
void audit_metadata(const WheelContents& wheel, Findings& findings);

}  // namespace truewheel
