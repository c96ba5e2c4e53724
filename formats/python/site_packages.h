// Distributions installed in site-packages folders, read from their `.dist-info`. No Python runs.
#pragma once

#include <string>
#include <vector>

#include "formats/python/distribution.h"
#include "formats/python/requirement.h"

namespace truewheel {

/// In the order of `sites`, and by name within one. Of two with one name, Python sees the first.
std::vector<Distribution> installed_distributions(const std::vector<std::string>& sites);

/// The `Requires-Dist` fields. Malformed ones name nothing, and are left out.
std::vector<Requirement> requirements_of(const Metadata& metadata);

}  // namespace truewheel
