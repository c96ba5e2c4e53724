#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/elf/architecture.h"

namespace truewheel {

/// From each soname that one of the RPM repositories has, to the name of its package. A repository that cannot be read
/// is a warning, since its error must not take the place of the one being explained.
std::map<std::string, std::string> packages_providing(const std::vector<std::string>& repositories,
                                                      const Architecture& architecture,
                                                      const std::vector<std::string>& sonames);

}  // namespace truewheel
