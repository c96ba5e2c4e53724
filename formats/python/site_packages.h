// Distributions installed in site-packages folders, read from their `.dist-info`. No Python runs.
#pragma once

#include <string>
#include <vector>

#include "formats/python/distribution.h"
#include "formats/python/requirement.h"

namespace truewheel {

/// In the order of `sites`, and by name within one. Of two with one name, the first counts: Python sees the earlier
/// folder's, and within a folder the newest comes first, since the other is taken to be left over from an upgrade.
///
/// A folder may hold wheels that were only unzipped. Their `NAME.data` files have the paths that an installer would
/// give them, and are read from where they are.
std::vector<Distribution> installed_distributions(const std::vector<std::string>& sites);

/// The `Requires-Dist` fields. Malformed ones name nothing, and are left out.
std::vector<Requirement> requirements_of(const Metadata& metadata);

}  // namespace truewheel
