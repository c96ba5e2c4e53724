#include "sdk/cuda/cuda.h"

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "sdk/cuda/cuda_advice.h"
#include "sdk/cuda/cuda_catalog.h"
#include "sdk/cuda/cuda_choice.h"
#include "sdk/cuda/cuda_driver.h"
#include "sdk/cuda/cuda_home.h"

namespace truewheel {
namespace {

/// Nothing when one of its files is absent. Fails when one is there and will not do.
std::optional<SdkComponent> locate(const CudaComponent& wanted, const CudaInstall& install, SystemLibraries& system) {
  if (!install.has(wanted)) return std::nullopt;
  SdkComponent component{.name = std::string(wanted.name)};
  if (!wanted.header.empty()) {
    const CudaFile* header = install.header(wanted.header);
    const std::string folder = header->path.substr(0, header->path.size() - wanted.header.size() - 1);
    component.include_folders = {folder};
    // From 13, Thrust, CUB and libcu++ are one level down.
    if (wanted.name == "cccl" && is_folder(folder + "/cccl")) component.include_folders.push_back(folder + "/cccl");
    component.distribution = header->distribution;
  }
  if (!wanted.file.empty()) {
    const CudaFile* file = install.file(std::string(wanted.file));
    if (wanted.file.starts_with("bin/")) component.program = file->path;
    if (wanted.file.starts_with("lib/")) component.library = file->path;
    component.distribution = file->distribution;
  }
  if (!wanted.library.empty()) {
    const CudaFile* file = install.shared_library(wanted.library);
    if (!file->overwritten_by.empty()) {
      fail(
          "`{0}` was overwritten by {1}, which installs to the same path. To restore it:\n"
          "  pip uninstall {1} && pip install --force-reinstall --no-deps {2}",
          file->path, file->overwritten_by, file->distribution);
    }
    const Probe probe = system.probe(file->path);
    if (probe.library == nullptr) fail("`{}` cannot be used: {}", file->path, probe.rejection);
    component.library = file->path;
    component.soname = probe.library->elf.soname.value_or(base_name(file->path));
  }
  return component;
}

/// Skew is fatal to nvcc, and at most a risk to a host compiler. An nvcc that was not asked for is withheld.
void check_skew(CudaInstall& install, const std::vector<std::string>& needed, Problems& problems) {
  const std::optional<std::string> skew = describe_skew(install);
  if (!skew) return;
  const bool has_nvcc = install.files.contains("bin/nvcc");
  if (has_nvcc && contains(needed, "nvcc")) {
    problems.add("{}", *skew);
  } else {
    log_warning("{}{}", has_nvcc ? "nvcc is left out: " : "", *skew);
    install.files.erase("bin/nvcc");
  }
}

/// torch links every CUDA extension to the runtime, and its headers include cuBLAS's. It requires the wheels of both,
/// but not those that their headers need.
void add_torch_needs(std::vector<std::string>& needed, const CudaInstall& install) {
  std::vector<std::string> for_torch{"cudart"};
  if (install.has(cuda_component("cublas")) && install.version.major >= 12) for_torch.emplace_back("cccl");
  for (const std::string& name : with_cuda_needs(for_torch, install.version.major)) add_unique(needed, name);
}

/// A project need not name a wheel that another of its wheels requires, as cuSPARSE's requires nvJitLink's.
std::string inherited_via(const Sdk& sdk, const std::string& distribution, const CudaInstall& install) {
  for (const SdkWheel& wheel : sdk.wheels) {
    const Distribution* installed = find_distribution(install.distributions, wheel.distribution);
    for (const Requirement& requirement : requirements_of(installed->metadata())) {
      if (requirement.name == distribution) return wheel.via.empty() ? wheel.distribution : wheel.via;
    }
  }
  return "";
}

void add_sibling(Sdk& sdk, const SdkComponent& component, bool was_asked_for, const CudaInstall& install) {
  const CudaComponent& known = cuda_component(component.name);
  if (known.library.empty()) return;
  const std::string_view extra = wheel_holding(known, install.version.major).extra;
  std::string via = was_asked_for ? "" : inherited_via(sdk, component.distribution, install);
  if (via.empty() && !extra.empty()) via = fmt::format("cuda-toolkit[{}]", extra);
  add_to_wheels(sdk.wheels, component, install.shared_library(known.library)->site, via);
}

}  // namespace

Sdk find_cuda(const SdkRequest& request, const std::optional<std::string>& driver, SystemLibraries& system) {
  check_version_request(request);
  std::vector<std::string> known;
  for (const CudaComponent& component : cuda_components()) known.emplace_back(component.name);
  const std::vector<std::string> asked = known_components(request.components, known);
  CudaChoice choice = choose_cuda(request, asked, system);
  CudaInstall& install = choice.install;
  std::vector<std::string> needed = with_cuda_needs(asked, install.version.major);
  if (choice.torch && request.prepares_build) add_torch_needs(needed, install);

  Problems problems;
  check_skew(install, needed, problems);
  Sdk sdk{.name = "CUDA",
          .kind = install.from_wheels() ? "wheels" : "toolkit",
          .version = install.version.text(),
          .root = install.root,
          .sites = install.sites(),
          .home = cuda_home_tree(install, system.architecture()),
          .torch = choice.torch};
  std::vector<std::string> order = needed;
  for (const std::string& name : known) add_unique(order, name);
  std::vector<std::string> missing;
  for (const std::string& name : order) {
    const bool is_needed = contains(needed, name);
    try {
      std::optional<SdkComponent> component = locate(cuda_component(name), install, system);
      // A toolkit is one product, so only what was asked for is looked for: distributions move its inner parts.
      if (!component && is_needed && (install.from_wheels() || contains(asked, name))) missing.push_back(name);
      if (!component) continue;
      if (!driver_soname(name).empty()) add_driver_library(*component, sdk.home, install, driver, system);
      (is_needed ? sdk.components : sdk.also_installed).push_back(std::move(*component));
    } catch (const Error& error) {
      if (is_needed || name == "cuda_driver" || name == "cudart") problems.add("{}", error.what());
    }
  }
  report_missing(missing, install, problems);
  problems.raise_if_any();

  for (const SdkComponent& component : sdk.components) {
    if (!driver_soname(component.name).empty()) sdk.system_libraries.push_back(component.soname);
    if (install.from_wheels()) add_sibling(sdk, component, contains(asked, component.name), install);
  }
  return sdk;
}

}  // namespace truewheel
