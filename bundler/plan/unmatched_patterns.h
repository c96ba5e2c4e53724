#pragma once

#include <string>
#include <vector>

#include "base/errors/error.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// Patterns of the user's that match nothing: a warning for `exclude`, a problem for the rest.
void report_unmatched_patterns(const WheelContents& wheel, const Manifest& manifest, const Resolution& resolution,
                               Problems& problems, std::vector<std::string>& warnings);

}  // namespace truewheel
