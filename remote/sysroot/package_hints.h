#pragma once

#include <string>
#include <vector>

#include "bundler/plan/unmet_needs.h"

namespace truewheel {

/// Looks missing libraries up in RPM repositories, when there are any of either. A repository that cannot be read is a
/// warning, since its error must not take the place of the one being explained.
PackageHints hints_from_repositories(const std::vector<std::string>& repositories);

}  // namespace truewheel
