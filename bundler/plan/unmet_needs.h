#pragma once

#include <functional>

#include "bundler/plan/declared.h"
#include "bundler/plan/sibling_hints.h"

namespace truewheel {

/// For each of some sonames, a sentence that names the package to install, where one is known.
using PackageHints =
    std::function<std::map<std::string, std::string>(const Architecture&, const std::vector<std::string>& sonames)>;

/// Problems for the libraries that are missing: who needs them, and what to do next. Libraries with the same advice
/// share a problem, and each place that was searched is listed once. The needs of optional members become warnings.
void report_unmet_needs(const Resolution& resolution, const std::vector<MissingLibrary>& declared, const Target& target,
                        const PackageHints& hints, Problems& problems, std::vector<std::string>& warnings,
                        SiblingHints* owners = nullptr);

}  // namespace truewheel
