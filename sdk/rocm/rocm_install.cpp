// The layouts, from TheRock's documents on Python and native packaging:
//   classic   /opt/rocm-6.4.1, with `.info/version`
//   therock   /opt/rocm/core-7.14; /opt/rocm holds links into it, but none to `.info`
//   system    a distribution's packages in /usr, where only HIP's header has a version
//   wheels    `_rocm_sdk_core` (runtime and HIP's headers), `_rocm_sdk_libraries*` (no headers), and a devel wheel
//             whose archive `rocm-sdk init` expands into `_rocm_sdk_devel`
#include "sdk/rocm/rocm_install.h"

#include <algorithm>

#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/system/text_file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// Adds the "gfx90a" of "TensileLibrary_lazy_gfx90a.dat".
void add_gpu_target(std::string_view name, std::vector<std::string>& targets) {
  const size_t start = name.find("gfx");
  if (start == std::string_view::npos) return;
  const size_t end = name.find_first_not_of("0123456789abcdefx", start + 3);
  const std::string_view target = name.substr(start, end - start);
  if (target.size() >= 6) add_unique(targets, std::string(target));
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

RocmInstall read_native(const std::string& given) {
  if (!is_folder(given)) fail("no such folder");
  if (is_link_tree(given)) fail("a tree made by `--home`");
  const std::string header = given + "/include/hip/hip_version.h";
  const std::optional<uint64_t> major = defined_number(header, "HIP_VERSION_MAJOR");
  if (!major) fail("no include/hip/hip_version.h");
  const std::string root = folder_of(real_path(given + "/include").value_or(given));
  const std::optional<std::string> recorded = read_named_file_if_present(root + "/.info/version");
  RocmInstall install{.kind = recorded ? "classic" : "system", .prefixes = {{root}}};
  if (is_folder(root + "/lib/rocm_sysdeps") || is_folder(root + "/share/therock") ||
      base_name(root).starts_with("core-")) {
    install.kind = "therock";
  }
  install.version = recorded ? SdkVersion::parse(decode_text(*recorded))
                             : SdkVersion{*major, defined_number(header, "HIP_VERSION_MINOR").value_or(0)};
  return install;
}

/// A search would take what it cannot read for absent, and go on to another install than the one that the user named.
void require_readable_rocm(const std::string& root, const Architecture& architecture) {
  for (const char* part : {"", "/include/hip/hip_version.h", "/.info/version"}) require_accessible(root + part);
  for (const std::string& folder : rocm_library_folders(root, architecture)) list_named_folder(folder);
}

std::vector<std::string> named_rocm_roots(const SdkRequest& request) {
  if (request.root) return {absolute_path(*request.root)};
  std::vector<std::string> roots;
  for (const char* variable : {"ROCM_HOME", "ROCM_PATH"}) {
    if (const auto given = environment_variable(variable)) add_unique(roots, absolute_path(*given));
  }
  return roots;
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

/// TheRock's wheels find each other by relative paths, so they count only within one site-packages.
RocmInstall read_wheels(const std::string& site) {
  const std::vector<Distribution> distributions = installed_distributions({site});
  const auto core = std::ranges::find(distributions, "rocm-sdk-core", &Distribution::name);
  if (core == distributions.end()) fail("no rocm-sdk-core");
  RocmInstall install{.kind = "wheels", .version = SdkVersion::parse(core->version)};
  for (const std::string_view kind : {"rocm-sdk-core", "rocm-sdk-libraries", "rocm-sdk-devel"}) {
    for (const Distribution& distribution : distributions) {
      if (!distribution.name.starts_with(kind)) continue;
      // Older releases put the GPU family in the name, and a build may add a suffix to the folder.
      for (const std::string& folder :
           newest_folders_first(site, "_" + replace_all(distribution.name, "-", "_") + "*")) {
        install.prefixes.push_back({folder, distribution.name, site});
      }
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

std::vector<std::string> rocm_library_folders(const std::string& prefix, const Architecture& architecture) {
  return {fmt::format("{}/lib/{}", prefix, architecture.multiarch), prefix + "/lib", prefix + "/lib64"};
}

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
  const bool native_only =
      request.from_wheels == FromWheels::off || (request.root && request.from_wheels != FromWheels::on);
  std::optional<RocmInstall> install;
  if (request.from_wheels != FromWheels::on) install = first_of(rocm_roots(request, sysroot), read_native);
  if (!install && !native_only) install = first_of(request.sites(), read_wheels);
  if (install) {
    add_gpu_targets(*install, architecture);
    return *install;
  }
  fail("ROCm{} was not found. Searched:\n  {}\n{}", request.version ? " " + *request.version : "",
       join(searched, "\n  "),
       native_only
           ? "Point ROCM_PATH (or `--root`) at an install."
           : "To build with pip wheels:\n" + rocm_install_hint("libraries,devel", request.version.value_or("")));
}

}  // namespace truewheel
