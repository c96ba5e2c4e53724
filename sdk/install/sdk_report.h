// A found SDK as text for people, as flags for a compiler, and as the JSON that the CMake package reads.
#pragma once

#include <string>

#include "sdk/install/build_environment.h"
#include "sdk/install/sdk.h"

namespace truewheel {

/// "CUDA 13.2.86 (wheels) in /env/lib/python3.12/site-packages".
std::string sdk_heading(const Sdk& sdk);

/// `home` is where `sdk.home` was written, or "".
std::string sdk_summary(const Sdk& sdk, const std::string& home);
std::string sdk_json(const Sdk& sdk, const std::string& home, const std::optional<BuildEnvironment>& environment);

/// As words for a shell, escaped as pkg-config escapes them.
std::string sdk_compile_flags(const Sdk& sdk);
std::string sdk_link_flags(const Sdk& sdk, const std::string& home);

}  // namespace truewheel
