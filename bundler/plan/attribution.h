// Says where bundled files came from: the SBOM, and their packages' licence texts.
#pragma once

#include "bundler/contents/wheel_contents.h"
#include "bundler/plan/plan.h"
#include "bundler/plan/source_files.h"

namespace truewheel {

/// Covers each of the plan's additions that comes from the machine, and warns of binaries with no licence text.
void plan_attribution(const WheelContents& wheel, const SourceFiles& sources, Plan& plan);

}  // namespace truewheel
