// Brings a wheel's purelib and platlib together where it relies on their being one folder.
//
// For example, `x.data/platlib/pkg/ext.so` is to find `x.libs/` at a root that is purelib. No search path leads from
// `lib64/python3.N/site-packages` to `lib/python3.N/site-packages` for every N, so the root and all of `x.data/purelib`
// become platlib. Binaries that are all in purelib and reach for a sibling there stay, and the rest joins them.
// In a virtual environment no file changes its place.
#pragma once

#include "bundler/manifest/manifest.h"
#include "bundler/plan/plan.h"

namespace truewheel {

/// Call it once every file is planned and the tags are. `declarations` follow the members that they name.
void plan_one_site(const WheelContents& wheel, Manifest& declarations, Plan& plan);

}  // namespace truewheel
