// Points a build that knows nothing of truewheel at the chosen CUDA. Each tool looks in its own place: PyTorch reads
// `CUDA_HOME`, Meson `CUDA_PATH`, CMake `CUDAToolkit_ROOT`, and many a `setup.py` only looks for nvcc on `PATH`.
#pragma once

#include "sdk/install/build_environment.h"
#include "sdk/install/sdk.h"

namespace truewheel {

/// Lays out the home at `given`. Without that a toolkit is its own home, and wheels get one in the user's cache.
std::string prepare_cuda_home(const Sdk& cuda, const std::optional<std::string>& given);

BuildEnvironment cuda_build_environment(const Sdk& cuda, const std::string& home);

/// Adds what suits a command that is one build, but not the children of a program that also compiles.
void add_command_variables(BuildEnvironment& environment, const Sdk& cuda, const SdkRequest& request,
                           const std::optional<std::string>& driver);

/// Warns where a build that looks for nvcc would find another CUDA's. With `may_want_nvcc`, also where it finds none.
void warn_about_nvcc(const Sdk& cuda, bool may_want_nvcc);

}  // namespace truewheel
