// Finds a natively installed CUDA toolkit: NVIDIA's own, a distribution's in /usr, or conda's.
#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/system/process.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "sdk/cuda/cuda_catalog.h"
#include "sdk/cuda/cuda_install.h"

namespace truewheel {
namespace {

struct Folders {
  std::vector<std::string> include;
  std::vector<std::string> library;
};

void add_prefix(Folders& folders, const std::string& prefix, const Architecture& architecture) {
  for (const std::string& name : {std::string("include"), fmt::format("include/{}", architecture.multiarch)}) {
    folders.include.push_back(join_path(prefix, name));
  }
  for (const std::string& name :
       {fmt::format("lib/{}", architecture.multiarch), std::string("lib64"), std::string("lib")}) {
    folders.library.push_back(join_path(prefix, name));
  }
}

Folders toolkit_folders(const std::string& root, const Architecture& architecture) {
  Folders folders;
  add_prefix(folders, fmt::format("{}/targets/{}-linux", root, architecture.name), architecture);
  if (architecture.name == "aarch64") add_prefix(folders, root + "/targets/sbsa-linux", architecture);
  add_prefix(folders, root, architecture);
  add_prefix(folders, root + "/extras/CUPTI", architecture);
  // NVIDIA's HPC SDK keeps the math libraries beside the toolkit: cuda/12.8 and math_libs/12.8.
  add_prefix(folders, join_path(folder_of(folder_of(root)), "math_libs/" + base_name(root)), architecture);
  return folders;
}

/// A search would take what it cannot read for absent, and go on to another install than the one that the user named.
void require_readable(const Folders& folders) {
  for (const std::string& folder : folders.include) require_accessible(join_path(folder, "cuda_runtime_api.h"));
  for (const std::string& folder : folders.library) list_named_folder(folder);
}

/// NCCL, cuDNN and the like have packages of their own, which install into /usr, and archives, which go anywhere.
Folders product_folders(const CudaComponent& component, const std::string& root, const SystemLibraries& system) {
  const Architecture& architecture = system.architecture();
  const std::string product = uppercase(component.name);
  Folders folders;
  for (const char* suffix : {"_ROOT", "_HOME", "_PATH"}) {
    if (const auto given = environment_variable(product + suffix)) {
      add_prefix(folders, absolute_path(*given), architecture);
    }
  }
  require_readable(folders);
  const Folders own = toolkit_folders(root, architecture);
  folders.include.insert(folders.include.end(), own.include.begin(), own.include.end());
  folders.library.insert(folders.library.end(), own.library.begin(), own.library.end());
  for (const char* prefix : {"/usr/local", "/usr"}) {
    add_prefix(folders, system.sysroot().folder() + prefix, architecture);
  }
  return folders;
}

std::optional<std::string> first_file(const std::vector<std::string>& folders, std::string_view name) {
  for (const std::string& folder : folders) {
    if (is_file(join_path(folder, name))) return join_path(folder, name);
  }
  return std::nullopt;
}

void add_component(CudaInstall& install, const CudaComponent& component, const Folders& folders,
                   SystemLibraries& system) {
  const auto add = [&](const std::string& name, const std::optional<std::string>& path) {
    if (path) install.files.try_emplace(name, CudaFile{*path});
  };
  if (!component.header.empty()) {
    for (const std::string& header : {std::string(component.header), fmt::format("cccl/{}", component.header)}) {
      add("include/" + header, first_file(folders.include, header));
    }
  }
  if (!component.library.empty()) {
    std::vector<std::string> rejections;
    add(fmt::format("lib/lib{}.so", component.library),
        find_shared_library(system, folders.library, component.library, rejections));
  }
  if (component.file.starts_with("lib/")) {
    add(std::string(component.file), first_file(folders.library, base_name(component.file)));
  } else if (!component.file.empty()) {
    add(std::string(component.file), first_file({install.root}, component.file));
  }
}

CudaInstall read_toolkit(const std::string& root, const SdkRequest& request, SystemLibraries& system) {
  if (!is_folder(root)) fail("no such folder");
  if (is_link_tree(root)) fail("a tree made by `--home`");
  const Folders folders = toolkit_folders(root, system.architecture());
  const std::optional<std::string> header = first_file(folders.include, "cuda_runtime_api.h");
  const std::optional<SdkVersion> version = header ? cuda_version_in(*header) : std::nullopt;
  if (!version) fail("no cuda_runtime_api.h");
  std::vector<std::string> rejections;
  const std::optional<std::string> cudart = find_shared_library(system, folders.library, "cudart", rejections);
  if (!cudart && !rejections.empty()) fail("{}", rejections.front());
  // A wheel's folder has the headers and a versioned libcudart, but not the name that `-lcudart` needs.
  if (!cudart || base_name(*cudart) != "libcudart.so") fail("no libcudart.so");
  if (!meets_request(*version, request)) fail("CUDA {}, not {}", version->series(), *request.version);

  CudaInstall install{.root = root, .version = *version};
  for (const CudaComponent& component : cuda_components()) {
    const bool separate = wheel_holding(component, version->major).extra.empty();
    add_component(install, component, separate ? product_folders(component, root, system) : folders, system);
  }
  return install;
}

/// The nvcc on `PATH` is often a script or a link, so it is asked where it lives.
std::vector<std::string> roots_of_nvcc(const std::string& nvcc) {
  std::vector<std::string> roots;
  try {
    const ProcessResult result = run_process({nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null"});
    constexpr std::string_view prefix = "#$ _HERE_=";
    for (const std::string_view line : split_lines(result.errors)) {
      if (!line.starts_with(prefix)) continue;
      roots.push_back(folder_of(folder_of(real_path(join_path(line.substr(prefix.size()), "nvcc")).value_or(nvcc))));
    }
  } catch (const Error& error) {
    log_debug("{}", error.what());
  }
  add_unique(roots, folder_of(folder_of(real_path(nvcc).value_or(nvcc))));
  return roots;
}

std::vector<std::string> named_toolkit_roots(const SdkRequest& request) {
  if (request.root) {
    const std::string given = absolute_path(*request.root);
    return is_file(given) ? roots_of_nvcc(given) : std::vector{given};
  }
  return roots_in_variables({"CUDAToolkit_ROOT", "CUDA_HOME", "CUDA_PATH"});
}

/// Adds the places where a toolkit may be that nobody named.
std::vector<std::string> with_usual_toolkit_roots(std::vector<std::string> roots, const Sysroot& sysroot) {
  if (const auto nvcc = find_program("nvcc")) {
    for (const std::string& root : roots_of_nvcc(*nvcc)) add_unique(roots, root);
  }
  for (const std::string& top : {sysroot.folder(), std::string()}) {
    add_unique(roots, top + "/usr/local/cuda");
    for (const std::string& root : newest_folders_first(top + "/usr/local", "cuda-*")) add_unique(roots, root);
    add_unique(roots, top + "/opt/cuda");
  }
  return roots;
}

}  // namespace

std::optional<CudaInstall> find_cuda_toolkit(const SdkRequest& request, const ToolkitObjection& objection,
                                             SystemLibraries& system, std::vector<std::string>& searched) {
  const std::vector<std::string> named = named_toolkit_roots(request);
  for (const std::string& root : request.root ? named : with_usual_toolkit_roots(named, system.sysroot())) {
    if (contains(named, root)) {
      require_accessible(root);
      require_readable(toolkit_folders(normal_path(root), system.architecture()));
    }
    try {
      CudaInstall toolkit = read_toolkit(normal_path(root), request, system);
      const std::optional<std::string> reason = objection(toolkit);
      if (!reason) return toolkit;
      searched.push_back(fmt::format("{} (CUDA {}, but {})", root, toolkit.version.series(), *reason));
    } catch (const Error& error) {
      searched.push_back(fmt::format("{} ({})", root, error.what()));
    }
  }
  return std::nullopt;
}

}  // namespace truewheel
