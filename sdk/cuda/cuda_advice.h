// What to tell a user whose CUDA is incomplete: the wheels to install, and where to ask for them.
#pragma once

#include "base/errors/error.h"
#include "sdk/cuda/cuda_install.h"

namespace truewheel {

/// The series to offer when nothing says which is wanted.
constexpr std::string_view assumed_cuda_series = "13";
constexpr uint64_t first_major_with_nvcc_wheel = 13;

/// The `pip install` line for `components` of a series such as "13" or "13.2". Where `sites` belong to an isolated
/// build, which would not see what pip installs, it names `build-system.requires` instead.
std::string cuda_install_advice(const std::vector<std::string>& components, const std::string& series,
                                const std::vector<std::string>& sites);

void report_missing(const std::vector<std::string>& missing, const CudaInstall& install, Problems& problems);

/// Says which of the compiler's wheels are of another release than the runtime.
std::optional<std::string> describe_skew(const CudaInstall& install);

}  // namespace truewheel
