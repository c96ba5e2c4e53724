// Whether a distribution is broken when one of its binaries cannot load, or has only lost a feature.
//
// Many wheels carry backends for libraries that few machines have: NVSHMEM has one for each kind of network, and torch
// has the module `_nccl_ep`, which it imports inside a `try`. Nothing marks them, so this goes by evidence:
//
//   - An extension module is essential, unless a variant of it loads (`MPI.mpich.*.so`, `MPI.openmpi.*.so`), or other
//     modules load and the Python code names it but can do without it.
//   - A program is essential if it is a command of the environment.
//   - Any other library is a plugin. In a distribution without modules, it is essential all the same if the Python code
//     names it, if it is named as a module is, or if none of the binaries loads.
//   - What the wheel declares in `optional-members` is not essential.
#pragma once

#include <map>
#include <set>

#include "runtime/environment/python_code.h"
#include "runtime/loading/machine_loader.h"

namespace truewheel {

/// It reads Python files, so ask only about a load that fails.
class Essentials {
 public:
  /// `broken` are files that cannot load for a reason that the loader's search does not show.
  Essentials(const MachineLoader& loader, std::set<const DiskFile*> broken)
      : loader_(loader), broken_(std::move(broken)) {}

  bool is_essential(const DiskFile& root);
  /// Whether all that loads the file is optional, and is no library that the Python code may open.
  bool is_dispensable(const DiskFile& file);
  /// Whether the code may open the installed `library` before the module `root`, by a path that it builds as it runs.
  bool may_open_first(const DiskFile& library, const DiskFile& root);
  PythonCode& code_of(const Installed& installed);

 private:
  bool is_essential_module(const DiskFile& module);
  bool is_essential_library(const DiskFile& library);
  std::vector<const DiskFile*> files_of(const Installed& installed) const;
  bool loads(const DiskFile& file) const;

  const MachineLoader& loader_;
  std::set<const DiskFile*> broken_;
  std::map<const Installed*, PythonCode> code_;
  std::map<const DiskFile*, bool> known_;
};

}  // namespace truewheel
