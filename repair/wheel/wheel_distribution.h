// `--with`: a wheel, seen as the distribution that installing it would make. Nothing is unpacked.
#pragma once

#include <string>
#include <vector>

#include "formats/python/distribution.h"

namespace truewheel {

/// Only headers are read now, and each member when it is asked for. Refuses two wheels of one distribution.
std::vector<Distribution> distributions_in_wheels(const std::vector<std::string>& paths);

}  // namespace truewheel
