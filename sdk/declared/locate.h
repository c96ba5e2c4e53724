// Locates declared libraries and files when CMake configures. Each result is the JSON that the CMake package reads.
#pragma once

#include <string>
#include <vector>

#include "bundler/machine/system_libraries.h"

namespace truewheel {

std::string locate_library(const std::string& name, const std::vector<std::string>& search, SystemLibraries& system);

/// Also fails on what a copy of the file or folder would ship wrongly: stray links, and other architectures' binaries.
std::string locate_file(const std::string& given, const SystemLibraries& system);

}  // namespace truewheel
