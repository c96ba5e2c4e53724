// Chooses one version of each package that some requests need, directly or not.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "remote/rpm/repodata.h"

namespace truewheel {

struct PackageRequest {
  /// `NAME`, `NAME=6.2` (any version that starts so), `NAME>=1.0` and the like. NAME may be a soname or a path.
  std::vector<std::string> wanted;
  /// Globs for the requirements and packages that come from elsewhere.
  std::vector<std::string> excluded;
  bool with_dependencies = true;

  bool operator==(const PackageRequest&) const = default;
};

struct Closure {
  std::vector<const RpmPackage*> packages;  // By name.
  /// One message for each requirement that could not be met. If there are any, `packages` is incomplete.
  std::vector<std::string> problems;
  /// Whether one of them is a path, which the repository's file lists might yet supply.
  bool lacks_path = false;
  std::vector<std::string> unused_exclusions;
};

Closure choose_packages(std::span<const RpmPackage> packages, const PackageRequest& request,
                        const Architecture& architecture);

struct Provider {
  std::string capability;
  const RpmPackage* package;
};

/// Who provides a soname, path or other capability, or a glob of them; the one to install comes first.
std::vector<Provider> find_providers(std::span<const RpmPackage> packages, const std::string& pattern,
                                     const Architecture& architecture);

}  // namespace truewheel
