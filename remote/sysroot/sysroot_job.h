// `sysroot`: from a request or a lock file to a filled folder.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "remote/rpm/lock_file.h"

namespace truewheel {

struct SysrootJob {
  PackageRequest request;
  std::vector<std::string> repositories;
  std::optional<std::string> architecture;  // By default the lock file's, or else this machine's.
  std::string folder;
  std::optional<std::string> lock_path;  // Read if it is there, and otherwise written.
  bool update_lock = false;
  bool dry_run = false;
};

/// Returns the packages that were chosen.
std::vector<LockedPackage> make_sysroot(const SysrootJob& job);

}  // namespace truewheel
