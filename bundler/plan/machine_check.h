#pragma once

#include <string>
#include <vector>

#include "bundler/machine/system_libraries.h"

namespace truewheel {

/// What a repair with that profile would bundle into a wheel that holds nothing yet. Fails when any of it is missing.
std::vector<std::string> libraries_of_profile(const std::string& profile, const Architecture& architecture,
                                              const SystemOptions& options);

}  // namespace truewheel
