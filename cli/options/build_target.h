// The options with which the `sdk` commands name the machine that a build is for.
#pragma once

#include <vector>

#include "bundler/machine/system_libraries.h"
#include "cli/parser/option.h"

namespace truewheel {

std::vector<Option> build_target_options();
/// The libraries of that machine.
SystemLibraries build_target(const Arguments& arguments);

}  // namespace truewheel
