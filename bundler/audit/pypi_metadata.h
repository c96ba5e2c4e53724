#pragma once

#include "bundler/audit/finding.h"
#include "bundler/contents/wheel_contents.h"

namespace truewheel {

/// The rules of METADATA's format, and those that PyPI adds to them.
void audit_pypi_metadata(const WheelContents& wheel, Findings& findings);

}  // namespace truewheel
