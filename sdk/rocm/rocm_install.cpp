// The layouts, from TheRock's documents on Python and native packaging:
//   classic   /opt/rocm-6.4.1, with `.info/version`
//   therock   /opt/rocm/core-7.14; /opt/rocm holds links into it, but none to `.info`
//   system    a distribution's packages in /usr, where only HIP's header has a version
//   wheels    `_rocm_sdk_core` (runtime and HIP's headers), `_rocm_sdk_libraries*` (no headers), and a devel wheel
//             whose archive `rocm-sdk init` expands into `_rocm_sdk_devel`. That looks like a whole install, and
//             AMD and PyTorch set ROCM_HOME to it, but its libraries must still come from the wheels
#include "sdk/rocm/rocm_install.h"

#include <algorithm>

#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/machine/header_macros.h"
#include "bundler/machine/rocm_release.h"

namespace truewheel {
namespace {

/// Adds the "gfx90a" of "TensileLibrary_lazy_gfx90a.dat".
void add_gpu_target(std::string_view file_name, std::vector<std::string>& targets) {
  const std::string name = lowercase(file_name);
  const size_t start = name.find("gfx");
  if (start == std::string::npos) return;
  const size_t end = name.find_first_not_of("0123456789abcdefx", start + 3);
  const std::string target = name.substr(start, end - start);
  if (target.size() >= 6) add_unique(targets, target);
}

/// The GPUs that the installed kernel libraries were built for.
void add_gpu_targets(RocmInstall& install, const Architecture& architecture) {
  for (const RocmPrefix& prefix : install.prefixes) {
    std::vector<std::string> folders = {prefix.path + "/.kpack"};
    for (const std::string& folder : rocm_library_folders(prefix.path, architecture)) {
      for (const char* kernels : {"/rocblas/library", "/hipblaslt/library"}) folders.push_back(folder + kernels);
      // Debian puts the version in between.
      for (const std::string& version : newest_folders_first(folder + "/rocblas", "[0-9]*")) {
        folders.push_back(version + "/library");
      }
    }
    for (const std::string& folder : folders) {
      for (const std::string& name : list_named_folder(folder)) add_gpu_target(name, install.gpu_targets);
    }
  }
  std::ranges::sort(install.gpu_targets);
}

RocmInstall read_native(const std::string& given, const Architecture& architecture) {
  if (!is_folder(given)) fail("no such folder");
  if (is_link_tree(given)) fail("a tree made by `--home`");
  if (!defined_number(given + "/include/hip/hip_version.h", "HIP_VERSION_MAJOR")) fail("no include/hip/hip_version.h");
  const std::string root = folder_of(real_path(given + "/include").value_or(given));
  RocmInstall install{.kind = is_file(root + "/.info/version") ? "classic" : "system", .prefixes = {{root}}};
  if (is_folder(root + "/lib/rocm_sysdeps") || is_folder(root + "/share/therock") ||
      base_name(root).starts_with("core-")) {
    install.kind = "therock";
  }
  const std::optional<std::string> release = installed_rocm_release(root, Sysroot(), architecture);
  if (!release) fail("no release in .info/version or include/hip/hip_version.h");
  install.version = SdkVersion::parse(*release);
  return install;
}

/// A search would take what it cannot read for absent, and go on to another install than the one that the user named.
void require_readable_rocm(const std::string& root, const Architecture& architecture) {
  for (const char* part : {"", "/include/hip/hip_version.h", "/.info/version"}) require_accessible(root + part);
  for (const std::string& folder : rocm_library_folders(root, architecture)) list_named_folder(folder);
}

std::vector<std::string> named_rocm_roots(const SdkRequest& request) {
  if (request.root) return {absolute_path(*request.root)};
  return roots_in_variables({"ROCM_HOME", "ROCM_PATH"});
}

std::vector<std::string> rocm_roots(const SdkRequest& request, const Sysroot& sysroot) {
  std::vector<std::string> roots = named_rocm_roots(request);
  if (request.root) return roots;
  if (const auto hipcc = find_program("hipcc"); hipcc && sysroot.folder().empty()) {
    add_unique(roots, folder_of(folder_of(real_path(*hipcc).value_or(*hipcc))));
  }
  const std::string opt = sysroot.folder() + "/opt";
  add_unique(roots, opt + "/rocm");
  for (const std::string& root : newest_folders_first(opt + "/rocm", "core-*")) add_unique(roots, root);
  for (const std::string& root : newest_folders_first(opt, "rocm-*")) add_unique(roots, root);
  add_unique(roots, sysroot.folder() + "/usr");
  return roots;
}

/// The site-packages whose wheels a root belongs to, if it is one of their folders or is made of links into one.
std::optional<std::string> site_of_wheel_root(const std::string& root) {
  if (is_link_tree(root)) return std::nullopt;
  const std::optional<std::string> libraries = real_path(root + "/lib");
  for (const std::string& folder : {real_path(root).value_or(""), libraries ? folder_of(*libraries) : ""}) {
    if (!base_name(folder).starts_with("_rocm_sdk_")) continue;
    std::string site = folder_of(folder);
    if (find_distribution(installed_distributions({site}), "rocm-sdk-core") != nullptr) return site;
  }
  return std::nullopt;
}

std::vector<std::string> sites_of_wheel_roots(const std::vector<std::string>& roots) {
  std::vector<std::string> sites;
  for (const std::string& root : roots) {
    if (const std::optional<std::string> site = site_of_wheel_root(root)) add_unique(sites, *site);
  }
  return sites;
}

/// The distribution that a folder such as `_rocm_sdk_libraries_gfx110X_all` is named after, or null. The folder keeps
/// the capitals of its GPU family, and a build may add a suffix.
const Distribution* owner_of_rocm_folder(const std::string& folder, const std::vector<Distribution>& distributions) {
  const std::string name = normal_name(base_name(folder).substr(1));
  const Distribution* owner = nullptr;
  for (const Distribution& distribution : distributions) {
    const bool is_closer = owner == nullptr || distribution.name.size() > owner->name.size();
    if (is_closer && name.starts_with(distribution.name)) owner = &distribution;
  }
  return owner;
}

/// TheRock's wheels find each other by relative paths, so they count only within one site-packages.
RocmInstall read_wheels(const std::string& site) {
  const std::vector<Distribution> distributions = installed_distributions({site});
  const Distribution* core = find_distribution(distributions, "rocm-sdk-core");
  if (core == nullptr) fail("no rocm-sdk-core");
  RocmInstall install{.kind = "wheels", .version = SdkVersion::parse(core->version)};
  for (const std::string_view kind : {"rocm-sdk-core", "rocm-sdk-libraries", "rocm-sdk-devel"}) {
    for (const std::string& folder : newest_folders_first(site, "_rocm_sdk_*")) {
      const Distribution* owner = owner_of_rocm_folder(folder, distributions);
      if (owner != nullptr && owner->name.starts_with(kind)) install.prefixes.push_back({folder, owner->name, site});
    }
    if (install.prefixes.empty()) fail("rocm-sdk-core {} is a placeholder without ROCm in it", core->version);
  }
  for (const std::string& name : list_folder(site + "/rocm_sdk_devel")) {
    if (name.starts_with("_devel.tar")) install.unexpanded_devel = site + "/rocm_sdk_devel/" + name;
  }
  // The archive goes last, so a folder beside it is what an interrupted expansion left.
  if (!install.unexpanded_devel.empty()) {
    std::erase_if(install.prefixes, [](const RocmPrefix& prefix) { return prefix.distribution == "rocm-sdk-devel"; });
  }
  for (const Distribution& distribution : distributions) {
    if (distribution.name.starts_with("rocm-sdk-device-")) add_gpu_target(distribution.name, install.gpu_targets);
  }
  return install;
}

}  // namespace

std::string rocm_install_hint(const std::string& extras, const std::string& version) {
  return fmt::format(
      "  pip install --index-url <AMD's ROCm index> \"rocm[{}]{}\"\n"
      "The packages of these names on PyPI are placeholders.",
      extras, version.empty() ? "" : "==" + version + ".*");
}

RocmInstall choose_rocm_install(const SdkRequest& request, const Sysroot& sysroot, const Architecture& architecture) {
  const std::vector<std::string> named = named_rocm_roots(request);
  std::vector<std::string> searched;
  const auto first_of = [&](const std::vector<std::string>& places, auto read) -> std::optional<RocmInstall> {
    for (const std::string& place : places) {
      if (contains(named, place)) require_readable_rocm(place, architecture);
      try {
        RocmInstall install = read(place);
        if (!meets_request(install.version, request)) {
          fail("ROCm {}, not {}", install.version.series(), *request.version);
        }
        return install;
      } catch (const Error& error) {
        searched.push_back(fmt::format("{} ({})", place, error.what()));
      }
    }
    return std::nullopt;
  };
  const auto read_root = [&](const std::string& root) {
    const std::optional<std::string> site = site_of_wheel_root(root);
    if (site && request.from_wheels == FromWheels::off) fail("a folder of TheRock's wheels, and wheels are off");
    return site ? read_wheels(*site) : read_native(root, architecture);
  };
  const bool wheels_only = request.from_wheels == FromWheels::on;
  const bool roots_only = request.from_wheels == FromWheels::off || (request.root && !wheels_only);
  std::optional<RocmInstall> install;
  if (!wheels_only) install = first_of(rocm_roots(request, sysroot), read_root);
  if (!install && !roots_only) install = first_of(request.sites(), read_wheels);
  if (!install && wheels_only) install = first_of(sites_of_wheel_roots(named), read_wheels);
  if (install) {
    add_gpu_targets(*install, architecture);
    return *install;
  }
  fail("ROCm{} was not found. Searched:\n  {}\n{}", request.version ? " " + *request.version : "",
       join(searched, "\n  "),
       roots_only ? "Point ROCM_PATH (or `--root`) at an install."
                  : "To build with pip wheels:\n" + rocm_install_hint("libraries,devel", request.version.value_or("")));
}

}  // namespace truewheel
