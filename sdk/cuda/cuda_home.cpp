#include "sdk/cuda/cuda_home.h"

#include <fmt/core.h>

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "sdk/cuda/cuda_driver.h"

namespace truewheel {

LinkTree cuda_home_tree(const CudaInstall& install, const Architecture& architecture) {
  LinkTree tree;
  if (!install.from_wheels()) {
    for (const std::string& name : list_named_folder(install.root)) tree.links[name] = join_path(install.root, name);
    return tree;
  }
  // Files are linked one by one: nvcc and CMake go up from `bin`, which through a linked folder would leave the tree.
  for (const auto& [name, file] : install.files) {
    if (!file.overwritten_by.empty()) continue;
    tree.links[name] = file.path;
    if (const auto plain = unversioned_name(name); plain && folder_of(name) == "lib") {
      tree.links.try_emplace(*plain, file.path);
    }
  }
  tree.links["lib64"] = "lib";
  // Meson looks only here. NVIDIA calls Arm servers `sbsa`, and keeps `aarch64` for its own boards.
  const std::string target =
      fmt::format("targets/{}-linux", architecture.name == "aarch64" ? "sbsa" : architecture.name);
  tree.links[target + "/include"] = "../../include";
  tree.links[target + "/lib"] = "../../lib";
  tree.files["version.txt"] = fmt::format("CUDA Version {}\n", install.version.text());
  return tree;
}

void add_driver_library(SdkComponent& component, LinkTree& home, const CudaInstall& install,
                        const std::optional<std::string>& chosen, SystemLibraries& system) {
  component.soname = driver_soname(component.name);
  const std::string folder = install.from_wheels() ? "lib/stubs/" : "link-stubs/";
  const std::string plain = *unversioned_name(component.soname);
  if (const auto library = find_driver_library(component.soname, chosen, system)) {
    component.library = *library;
    home.links[folder + plain] = *library;
    return;
  }
  // CMake puts the folder of anything named `*.so` on the RPATH, so the file that it links has another ending.
  const std::string name = replace_all(plain, ".so", ".stub");
  component.library = folder + name;
  component.is_stub = true;
  home.files[folder + name] = driver_stub(component.soname, install, system.architecture());
  home.links[folder + plain] = name;
  home.links[folder + component.soname] = name;
}

}  // namespace truewheel
