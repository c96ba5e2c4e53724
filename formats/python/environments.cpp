#include "formats/python/environments.h"

#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

void add_site_folders_of(const std::string& prefix, std::vector<std::string>& sites) {
  for (const char* libraries : {"lib", "lib64", "local/lib", "local/lib64"}) {
    for (const std::string& python : list_folder(join_path(prefix, libraries))) {
      if (!python.starts_with("python") && !python.starts_with("pypy")) continue;
      for (const char* name : {"site-packages", "dist-packages"}) {
        const std::optional<std::string> site = real_path(join_path(prefix, join_path(libraries, python) + "/" + name));
        if (site) add_unique(sites, *site);
      }
    }
  }
}

}  // namespace

std::vector<std::string> active_site_folders() {
  std::vector<std::string> sites;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const std::optional<std::string> prefix = environment_variable(variable)) add_site_folders_of(*prefix, sites);
  }
  for (const char* name : {"python", "python3"}) {
    // The program is a link in a virtual environment, and where it leads is another environment.
    const std::optional<std::string> program = find_program(name);
    if (program) add_site_folders_of(folder_of(folder_of(absolute_path(*program))), sites);
  }
  return sites;
}

std::optional<std::string> site_folder_above(const std::string& path) {
  for (std::string folder = folder_of(path); folder.size() > 1; folder = folder_of(folder)) {
    if (!list_folder(folder, ".dist-info").empty()) return folder;
  }
  return std::nullopt;
}

}  // namespace truewheel
