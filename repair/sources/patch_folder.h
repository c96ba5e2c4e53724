// Applies to a source folder the patches that were made for its wheel.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/patch/patch_series.h"

namespace truewheel {

/// The new text of each file in the folder `source` that the patches change.
std::map<std::string, std::string> patched_sources(const std::string& source, const std::vector<Patch>& patches);

/// Writes a patched copy of `source` into the folder `parent`, under the same name, and returns its path.
std::string patch_folder(const std::string& source, const std::vector<Patch>& patches, const std::string& parent);

}  // namespace truewheel
