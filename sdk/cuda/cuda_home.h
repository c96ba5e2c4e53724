// The tree of links that serves as `CUDA_HOME`.
#pragma once

#include "sdk/cuda/cuda_install.h"

namespace truewheel {

LinkTree cuda_home_tree(const CudaInstall& install, const Architecture& architecture);

/// Gives a component of the driver its library: the machine's, or a stub in the tree.
void add_driver_library(SdkComponent& component, LinkTree& home, const CudaInstall& install,
                        const std::optional<std::string>& chosen, SystemLibraries& system);

}  // namespace truewheel
