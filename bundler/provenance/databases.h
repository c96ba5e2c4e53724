// The records of each package manager. They are read directly where the format allows: starting `dpkg -S` once takes
// longer than a small repair.
#pragma once

#include <set>

#include "bundler/provenance/package.h"

namespace truewheel {

struct OwnerSearch {
  std::set<std::string> unowned;
  std::map<std::string, Package> owners;

  void claim(const std::string& file, const Package& package) {
    if (unowned.erase(file) > 0) owners.emplace(file, package);
  }
};

void find_python_owners(OwnerSearch& search);
void find_conda_owners(OwnerSearch& search);

void find_dpkg_owners(OwnerSearch& search, const Sysroot& root);
void find_apk_owners(OwnerSearch& search, const Sysroot& root);
void find_rpm_owners(OwnerSearch& search, const Sysroot& root);

/// Every file below `folder`, sorted.
std::vector<std::string> licence_files_in(const std::string& folder);

}  // namespace truewheel
