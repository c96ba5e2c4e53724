// libcuda and NVML come with the GPU driver: no wheel has them, and no wheel may carry them.
#pragma once

#include "sdk/cuda/cuda_install.h"

namespace truewheel {

/// "libcuda.so.1" for `cuda_driver`, "libnvidia-ml.so.1" for `nvml`, and "" for any other component.
std::string driver_soname(std::string_view component);

/// The machine's copy; nothing when it has none. `chosen` is a file or folder to use instead, or "stub" to use none.
std::optional<std::string> find_driver_library(const std::string& soname, const std::optional<std::string>& chosen,
                                               SystemLibraries& system);

/// A library to link against in place of the driver's, with every function that the install's headers name.
std::string driver_stub(const std::string& soname, const CudaInstall& install, const Architecture& architecture);

}  // namespace truewheel
