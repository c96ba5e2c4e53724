#include "bundler/provenance/package.h"

#include "bundler/provenance/databases.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       contains(std::string_view(".-_~:"), static_cast<char>(c));
    encoded += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

}  // namespace

std::string package_url(std::string_view kind, std::string_view name, std::string_view version) {
  return fmt::format("pkg:{}/{}@{}", kind, percent_encoded(name), percent_encoded(version));
}

std::map<std::string, Package> owning_packages(const std::vector<std::string>& files, const Sysroot& sysroot) {
  OwnerSearch search{.unowned = {files.begin(), files.end()}};
  find_python_owners(search);
  find_conda_owners(search);
  for (const auto find : {find_dpkg_owners, find_apk_owners, find_rpm_owners}) {
    find(search, sysroot);
    if (!sysroot.folder().empty()) find(search, Sysroot());  // The sysroot may itself be a package of this machine.
  }
  return search.owners;
}

}  // namespace truewheel
