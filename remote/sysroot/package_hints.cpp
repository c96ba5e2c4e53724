#include "remote/sysroot/package_hints.h"

#include "base/log/log.h"
#include "remote/rpm/closure.h"
#include "remote/sysroot/repositories.h"

namespace truewheel {

std::map<std::string, std::string> packages_providing(const std::vector<std::string>& repositories,
                                                      const Architecture& architecture,
                                                      const std::vector<std::string>& sonames) {
  std::map<std::string, std::string> packages;
  for (const std::string& address : repositories) {
    try {
      Repositories repository({address}, architecture);
      for (const std::string& soname : sonames) {
        if (packages.contains(soname)) continue;
        const std::vector<Provider> providers = find_providers(repository.packages(), soname, architecture);
        if (!providers.empty()) packages[soname] = providers.front().package->name;
      }
    } catch (const Error& error) {
      log_warning("cannot look for packages: {}", error.what());
    }
  }
  return packages;
}

}  // namespace truewheel
