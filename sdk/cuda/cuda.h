// Finds CUDA: one major, from a toolkit or from pip wheels, never some of each.
#pragma once

#include "sdk/install/sdk.h"

namespace truewheel {

/// `driver` is libcuda or its folder, or "stub"; without it the usual places are searched.
/// Fails when a component is missing, with the command that installs it.
Sdk find_cuda(const SdkRequest& request, const std::optional<std::string>& driver, SystemLibraries& system);

}  // namespace truewheel
