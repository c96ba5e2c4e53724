#pragma once

#include <string>
#include <vector>

#include "bundler/manifest/manifest_reader.h"

namespace truewheel {

/// Refuses a report file that is one of the wheels, or a manifest.
void require_not_an_input(const std::string& report, std::vector<std::string> wheels, const ManifestSources& manifest);

}  // namespace truewheel
