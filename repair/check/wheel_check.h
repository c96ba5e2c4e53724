// The release gate: judges a finished wheel without looking at this machine's libraries.
#pragma once

#include "bundler/audit/audit.h"
#include "bundler/manifest/manifest_reader.h"

namespace truewheel {

struct CheckOptions {
  ManifestSources manifest;
  std::optional<std::vector<Distribution>> installed;
  bool for_pypi = false;
  bool check_isa = true;
};

/// Whatever is wrong with the wheel is a finding. Only a missing file or a faulty manifest is an error.
Findings check_wheel(const std::string& path, const CheckOptions& options);

}  // namespace truewheel
