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
void find_sysroot_owners(OwnerSearch& search);

void find_dpkg_owners(OwnerSearch& search, const Sysroot& root);
void find_apk_owners(OwnerSearch& search, const Sysroot& root);
void find_rpm_owners(OwnerSearch& search, const Sysroot& root);

/// Every file below `folder`, sorted.
std::vector<std::string> licence_files_in(const std::string& folder);
std::set<std::string> folders_above(const std::set<std::string>& files);

/// Each path that a system's database may list, with the unowned file it stands for.
using ListedPaths = std::map<std::string, std::string, std::less<>>;
ListedPaths listed_paths(const OwnerSearch& search, const Sysroot& root);

/// For example `pkg:rpm/almalinux/openssl-libs@1.1.1k-12.el8?arch=x86_64&distro=almalinux-8.10&epoch=1`.
/// Scanners choose their list of advisories by `distro`. `vendor` stands in where the root does not name its system.
std::string system_package_url(const Sysroot& root, const std::string& type, const Package& package,
                               std::map<std::string, std::string> qualifiers, const std::string& vendor = "");

}  // namespace truewheel
