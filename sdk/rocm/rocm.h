// Finds ROCm: a classic install, TheRock's packages or wheels, or a distribution's packages in /usr.
#pragma once

#include "sdk/install/sdk.h"

namespace truewheel {

/// Fails when a component is missing, saying how that kind of install supplies it.
Sdk find_rocm(const SdkRequest& request, SystemLibraries& system);

}  // namespace truewheel
