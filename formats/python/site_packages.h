// Distributions installed in site-packages folders, read from their `.dist-info`. No Python runs.
#pragma once

#include <string>
#include <vector>

#include "formats/python/metadata.h"
#include "formats/python/requirement.h"

namespace truewheel {

struct Distribution {
  std::string name;  // Normalised.
  std::string version;
  std::string site;       // The site-packages folder.
  std::string dist_info;  // The full path of its `.dist-info`.

  Metadata metadata() const;
  /// The paths in RECORD, relative to `site`.
  std::vector<std::string> files() const;
};

/// In the order of `sites`, and by name within one. Of two with one name, Python sees the first.
std::vector<Distribution> installed_distributions(const std::vector<std::string>& sites);

/// The `Requires-Dist` fields. Malformed ones name nothing, and are left out.
std::vector<Requirement> requirements_of(const Metadata& metadata);

}  // namespace truewheel
