#pragma once

#include "bundler/audit/finding.h"
#include "bundler/contents/wheel_contents.h"
#include "repair/wheel/wheel.h"

namespace truewheel {

/// The file name, `.dist-info`, WHEEL and METADATA must tell one story, in a layout that installers know.
void check_metadata(const WheelContents& wheel, Findings& findings);

/// What PyPI demands of an upload beyond its ZIP structure.
void check_pypi_rules(const Wheel& wheel, const WheelContents& contents, Findings& findings);

}  // namespace truewheel
