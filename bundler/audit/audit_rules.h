#pragma once

#include <optional>
#include <vector>

#include "bundler/manifest/manifest.h"
#include "bundler/policy/target.h"
#include "formats/python/site_packages.h"

namespace truewheel {

/// What the audits of binaries hold a wheel to.
struct AuditRules {
  Target target;
  const Manifest& manifest;
  /// Set by `--site-packages`; siblings are then confirmed against it.
  const std::optional<std::vector<Distribution>>& installed;
  bool check_isa = true;
};

}  // namespace truewheel
