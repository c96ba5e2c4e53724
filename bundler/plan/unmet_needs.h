#pragma once

#include <functional>

#include "bundler/plan/declared.h"

namespace truewheel {

/// For each of some sonames, a sentence that names the package to install, where one is known.
using PackageHints =
    std::function<std::map<std::string, std::string>(const Architecture&, const std::vector<std::string>& sonames)>;

/// One problem for each library that is missing: who needs it, every place searched, and what to do next.
/// The needs of optional members become warnings.
void report_unmet_needs(const Resolution& resolution, const std::vector<MissingLibrary>& declared, const Target& target,
                        const PackageHints& hints, Problems& problems, std::vector<std::string>& warnings);

/// Patterns of the user's that match nothing: a warning for `exclude`, a problem for the rest.
void report_unmatched_patterns(const WheelContents& wheel, const Manifest& manifest, const Resolution& resolution,
                               Problems& problems, std::vector<std::string>& warnings);

}  // namespace truewheel
