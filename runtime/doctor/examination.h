// What the parts of `doctor` share: the environment that they look at, and where they put what they find.
#pragma once

#include <map>
#include <set>

#include "bundler/audit/finding.h"
#include "runtime/environment/installed.h"
#include "runtime/environment/python.h"
#include "runtime/loading/machine_loader.h"

namespace truewheel {

struct Environment {
  const Python& python;
  const std::vector<Installed>& installed;
  const MachineLoader& loader;
  std::string libc_version;  // "2.36", or empty when it is not known.
};

/// These point into `Environment::installed`, and so keep its order.
using InstalledSet = std::set<const Installed*>;
/// The findings about each distribution. Those under null are about several.
using Diagnosis = std::map<const Installed*, Findings>;

}  // namespace truewheel
