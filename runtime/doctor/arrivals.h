// What the packages' Python code has loaded by the time it opens an installed binary.
//
// The loader does not search for a name that is loaded. So `LD_LIBRARY_PATH` cannot shadow a library that the package
// opens by its path first, and a module that relies on an earlier import gets whatever that import got.
#pragma once

#include <memory>

#include "bundler/process/import_order.h"
#include "runtime/doctor/examination.h"

namespace truewheel {

/// It reads Python files, so ask only when the answer matters. Not for several threads.
class Arrivals {
 public:
  explicit Arrivals(const Environment& environment) : environment_(environment) {}

  const Arrival& of(const DiskFile& root);
  /// The file of something that is loaded before `root`; null when it is not an installed one.
  const DiskFile* file_of(const LoadNode& node, const DiskFile& root) const;

 private:
  struct Reading;

  const Environment& environment_;
  std::map<const Installed*, std::shared_ptr<Reading>> readings_;
  Arrival none_;
};

/// Where `LD_LIBRARY_PATH` competes with an installed library, loads the root again after what comes before it.
void follow_import_order(Arrivals& arrivals, MachineLoader& loader);

}  // namespace truewheel
