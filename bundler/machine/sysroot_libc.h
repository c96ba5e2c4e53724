#pragma once

#include "bundler/machine/sysroot.h"
#include "bundler/policy/target.h"

namespace truewheel {

/// Where the wheel leaves its libc open, a sysroot tells it, since the user has named it as the target: musl's loader
/// is there or it is not. This machine tells nothing.
Target with_libc_of_sysroot(Target target, const Sysroot& sysroot);

}  // namespace truewheel
