#include "sdk/rocm/rocm.h"

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/machine/rocm_release.h"
#include "sdk/rocm/rocm_install.h"

namespace truewheel {
namespace {

struct RocmComponent {
  std::string_view name;
  std::string_view header;
  std::string_view libraries;  // Without `lib` and `.so`; the first that exists is taken.
  std::string_view program;
};

constexpr RocmComponent rocm_components[] = {
    {"hip", "hip/hip_runtime_api.h", "amdhip64"},
    {"hiprtc", "hip/hiprtc.h", "hiprtc amdhip64"},  // Part of the runtime until 5.2.
    {"hipcc", "", "", "bin/hipcc"},
    {"hsa", "hsa/hsa.h", "hsa-runtime64"},
    {"amd_smi", "amd_smi/amdsmi.h", "amd_smi"},
    {"roctx", "roctracer/roctx.h", "roctx64"},
    {"rocblas", "rocblas/rocblas.h", "rocblas"},
    {"hipblas", "hipblas/hipblas.h", "hipblas"},
    {"hipblaslt", "hipblaslt/hipblaslt.h", "hipblaslt"},
    {"rocfft", "rocfft/rocfft.h", "rocfft"},
    {"hipfft", "hipfft/hipfft.h", "hipfft"},
    {"rocrand", "rocrand/rocrand.h", "rocrand"},
    {"hiprand", "hiprand/hiprand.h", "hiprand"},
    {"rocsolver", "rocsolver/rocsolver.h", "rocsolver"},
    {"hipsolver", "hipsolver/hipsolver.h", "hipsolver"},
    {"rocsparse", "rocsparse/rocsparse.h", "rocsparse"},
    {"hipsparse", "hipsparse/hipsparse.h", "hipsparse"},
    {"hipsparselt", "hipsparselt/hipsparselt.h", "hipsparselt"},
    {"miopen", "miopen/miopen.h", "MIOpen"},
    {"rccl", "rccl/rccl.h", "rccl"},
    {"rocprim", "rocprim/rocprim.hpp"},
    {"hipcub", "hipcub/hipcub.hpp"},
    {"rocthrust", "thrust/rocthrust_version.hpp"},
};

const RocmPrefix* prefix_with(const RocmInstall& install, const std::string& name) {
  for (const RocmPrefix& prefix : install.prefixes) {
    if (is_file(join_path(prefix.path, name))) return &prefix;
  }
  return nullptr;
}

void add_library(SdkComponent& component, std::string_view names, const RocmInstall& install, SystemLibraries& system) {
  std::vector<std::string> rejections;
  const std::vector<std::string> candidates = split_list(names, " ");
  for (const std::string& name : candidates) {
    for (const RocmPrefix& prefix : install.prefixes) {
      const auto path =
          find_shared_library(system, rocm_library_folders(prefix.path, system.architecture()), name, rejections);
      if (!path) continue;
      component.library = *path;
      component.soname = system.probe(*path).library->elf.soname.value_or(base_name(*path));
      component.distribution = prefix.distribution;
      return;
    }
  }
  fail("{}", rejections.empty() ? fmt::format("no lib{}.so", candidates.front()) : rejections.front());
}

/// Fails with the first file that is absent.
SdkComponent locate(const RocmComponent& wanted, const RocmInstall& install, SystemLibraries& system) {
  SdkComponent component{.name = std::string(wanted.name)};
  if (!wanted.program.empty()) {
    const RocmPrefix* prefix = prefix_with(install, std::string(wanted.program));
    if (prefix == nullptr) fail("no {}", wanted.program);
    component.program = join_path(prefix->path, wanted.program);
  }
  if (!wanted.libraries.empty()) add_library(component, wanted.libraries, install, system);
  if (!wanted.header.empty()) {
    const RocmPrefix* prefix = prefix_with(install, fmt::format("include/{}", wanted.header));
    if (prefix == nullptr) fail("no include/{}", wanted.header);
    component.include_folders = {prefix->path + "/include"};
    // Every library's header includes HIP's.
    const RocmPrefix* hip = prefix_with(install, "include/hip/hip_runtime_api.h");
    if (hip != nullptr) add_unique(component.include_folders, hip->path + "/include");
  }
  return component;
}

std::string unexpanded_devel_message(const RocmInstall& install) {
  return fmt::format(
      "The rocm-sdk-devel wheel is installed but not expanded: `{}` is still there. Run `rocm-sdk init` "
      "once. truewheel does not, because that writes to site-packages.",
      install.unexpanded_devel);
}

[[noreturn]] void fail_missing(const std::vector<std::string>& missing, const RocmInstall& install) {
  const std::string series = install.version.series();
  const std::string list = join(missing, "\n  ");
  if (!install.from_wheels()) {
    fail(
        "ROCm {} in {} lacks:\n  {}\nInstall the development packages for these; `truewheel provides` names the RPM "
        "that has a library.",
        series, install.prefixes.front().path, list);
  }
  fail("the wheels of ROCm {} lack:\n  {}\n{}", series, list,
       install.unexpanded_devel.empty() ? "To install what is missing, run this and then `rocm-sdk init`:\n" +
                                              rocm_install_hint("libraries,devel", series)
                                        : unexpanded_devel_message(install));
}

std::string usual_requirement(const std::string& distribution) {
  if (distribution.starts_with("rocm-sdk-libraries")) return "rocm[libraries]";
  return distribution == "rocm-sdk-devel" ? "rocm[devel]" : "rocm";
}

LinkTree home_tree(const RocmInstall& install) {
  LinkTree tree;
  const RocmPrefix& last = install.prefixes.back();
  // An expanded devel wheel is a whole prefix, as a native install is.
  if (!install.from_wheels() || last.distribution == "rocm-sdk-devel") {
    for (const std::string& name : list_named_folder(last.path)) tree.links[name] = join_path(last.path, name);
    return tree;
  }
  for (const RocmPrefix& prefix : install.prefixes) {
    for (const std::string folder : {"bin", "include", "lib", "share", ".info"}) {
      for (const std::string& entry : list_named_folder(join_path(prefix.path, folder))) {
        const std::string name = join_path(folder, entry);
        tree.links.try_emplace(name, join_path(prefix.path, name));
        if (const auto plain = unversioned_name(name)) tree.links.try_emplace(*plain, join_path(prefix.path, name));
      }
    }
  }
  return tree;
}

}  // namespace

Sdk find_rocm(const SdkRequest& request, SystemLibraries& system) {
  const Architecture& architecture = system.architecture();
  check_version_request(request);
  std::vector<std::string> known;
  for (const RocmComponent& component : rocm_components) known.emplace_back(component.name);
  const std::vector<std::string> asked = known_components(request.components, known);
  const RocmInstall install = choose_rocm_install(request, system.sysroot(), architecture);

  Sdk sdk{.name = "ROCm",
          .kind = install.kind,
          .version = install.version.text(),
          .definitions = {"__HIP_PLATFORM_AMD__"},
          .gpu_targets = install.gpu_targets,
          .home = home_tree(install)};
  std::vector<std::string> missing;
  for (const RocmComponent& wanted : rocm_components) {
    const bool is_asked = contains(asked, wanted.name);
    try {
      (is_asked ? sdk.components : sdk.also_installed).push_back(locate(wanted, install, system));
    } catch (const Error& error) {
      if (is_asked) missing.push_back(fmt::format("{} ({})", wanted.name, error.what()));
    }
  }
  if (!missing.empty()) fail_missing(missing, install);
  if (!install.unexpanded_devel.empty()) log_warning("{}", unexpanded_devel_message(install));

  if (install.from_wheels()) {
    sdk.sites = {install.prefixes.front().site};
    for (const SdkComponent& component : sdk.components) {
      if (component.library.empty()) continue;
      add_to_wheels(sdk.wheels, component, sdk.sites.front(), usual_requirement(component.distribution));
    }
  } else {
    sdk.root = install.prefixes.front().path;
  }
  return sdk;
}

}  // namespace truewheel
