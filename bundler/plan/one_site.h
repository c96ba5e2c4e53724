// Brings a wheel's purelib and platlib together where it relies on their being one folder.
//
// For example, `x.data/purelib/pkg/ext.so` is to find `x.libs/` at the root, which is platlib. No search path leads
// from `lib/python3.N/site-packages` to `lib64/python3.N/site-packages` for every N, so all of `x.data/purelib` becomes
// `x.data/platlib`. A root that is purelib becomes platlib too. In a virtual environment no file changes its place.
#pragma once

#include "bundler/manifest/manifest.h"
#include "bundler/plan/plan.h"

namespace truewheel {

/// Call it once every file is planned and the tags are. `declarations` follow the members that they name.
void plan_one_site(const WheelContents& wheel, Manifest& declarations, Plan& plan);

}  // namespace truewheel
