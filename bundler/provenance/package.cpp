#include "bundler/provenance/package.h"

#include <fmt/format.h>

#include <utility>

#include "base/text/escapes.h"
#include "bundler/provenance/databases.h"

namespace truewheel {

std::string package_url(std::string_view kind, std::string_view name, std::string_view version,
                        const std::map<std::string, std::string>& qualifiers) {
  std::string url = fmt::format("pkg:{}/{}", kind, percent_encode(name, ":"));
  if (!version.empty()) url += "@" + percent_encode(version, ":");
  char separator = '?';
  for (const auto& [key, value] : qualifiers) {
    if (!value.empty()) url += fmt::format("{}{}={}", std::exchange(separator, '&'), key, percent_encode(value, ":"));
  }
  return url;
}

std::map<std::string, Package> owning_packages(const std::vector<std::string>& files, const Sysroot& sysroot) {
  OwnerSearch search{.unowned = {files.begin(), files.end()}};
  find_python_owners(search);
  find_conda_owners(search);
  find_sysroot_owners(search);
  for (const auto find : {find_dpkg_owners, find_apk_owners, find_rpm_owners}) {
    find(search, sysroot);
    if (!sysroot.folder().empty()) find(search, Sysroot());  // The sysroot may itself be a package of this machine.
  }
  return search.owners;
}

}  // namespace truewheel
