#include "sdk/cuda/cuda.h"

#include <algorithm>

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "sdk/cuda/cuda_catalog.h"
#include "sdk/cuda/cuda_driver.h"

namespace truewheel {
namespace {

constexpr uint64_t first_major_with_nvcc_wheel = 13;
constexpr std::string_view assumed_series = "13";

[[noreturn]] void fail_without_cuda(const SdkRequest& request, std::vector<std::string> components,
                                    const std::vector<std::string>& searched) {
  std::string text = fmt::format("CUDA{} was not found. Searched:\n  {}\n",
                                 request.version ? " " + *request.version : "", join(searched, "\n  "));
  if (request.from_wheels == FromWheels::off || request.root) {
    fail(
        "{}Point CUDAToolkit_ROOT (or `--root`) at a toolkit, or leave it out and set TRUEWHEEL_CUDA_FROM_WHEELS to "
        "AUTO or ON to use pip wheels.",
        text);
  }
  const std::string series(trim(request.version.value_or(std::string(assumed_series))));
  add_unique(components, "cudart");
  fail("{}To build with pip wheels:\n  {}", text,
       cuda_install_command(with_cuda_needs(components, SdkVersion::parse(series).major), series));
}

CudaInstall choose_install(const SdkRequest& request, const std::vector<std::string>& components,
                           SystemLibraries& system, const Architecture& architecture) {
  std::vector<std::string> searched;
  if (request.from_wheels != FromWheels::on) {
    if (auto toolkit = find_cuda_toolkit(request, system, architecture, searched)) return std::move(*toolkit);
    if (request.from_wheels == FromWheels::off || request.root) fail_without_cuda(request, components, searched);
    for (const std::string& place : searched) log_debug("no CUDA toolkit in {}", place);
  }
  const std::vector<std::string> sites = request.sites();
  std::vector<CudaInstall> installs;
  std::vector<std::string> found;
  for (CudaInstall& install : cuda_wheel_installs(sites)) {
    found.push_back(install.version.series());
    if (meets_request(install.version, request)) installs.push_back(std::move(install));
  }
  if (installs.size() == 1) return std::move(installs.front());
  if (installs.size() > 1) {
    fail(
        "the wheels of CUDA {} are installed, and majors cannot be mixed. Choose one with TRUEWHEEL_CUDA_VERSION={} "
        "(or `--cuda-version`).",
        join(found, " and "), installs.back().version.major);
  }
  searched.push_back(fmt::format("the wheels in {} ({})", join(sites, ", "),
                                 found.empty() ? "no CUDA runtime" : "only CUDA " + join(found, " and ")));
  fail_without_cuda(request, components, searched);
}

const CudaFile* file_named(const CudaInstall& install, const std::string& name) {
  const auto found = install.files.find(name);
  return found == install.files.end() ? nullptr : &found->second;
}

const CudaFile* shared_library(const CudaInstall& install, std::string_view name) {
  const std::string start = fmt::format("lib/lib{}.so", name);
  const auto found = install.files.lower_bound(start);
  return found != install.files.end() && unversioned_name(found->first) == start ? &found->second : nullptr;
}

/// Nothing when one of its files is absent. Fails when one is there and will not do.
std::optional<SdkComponent> locate(const CudaComponent& wanted, const CudaInstall& install, SystemLibraries& system) {
  SdkComponent component{.name = std::string(wanted.name)};
  if (!wanted.header.empty()) {
    const CudaFile* header = file_named(install, fmt::format("include/{}", wanted.header));
    if (header == nullptr) header = file_named(install, fmt::format("include/cccl/{}", wanted.header));
    if (header == nullptr) return std::nullopt;
    const std::string folder = header->path.substr(0, header->path.size() - wanted.header.size() - 1);
    component.include_folders = {folder};
    // From 13, Thrust, CUB and libcu++ are one level down.
    if (wanted.name == "cccl" && is_folder(folder + "/cccl")) component.include_folders.push_back(folder + "/cccl");
    component.distribution = header->distribution;
  }
  if (!wanted.file.empty()) {
    const CudaFile* file = file_named(install, std::string(wanted.file));
    if (file == nullptr) return std::nullopt;
    if (wanted.file.starts_with("bin/")) component.program = file->path;
    if (wanted.file.starts_with("lib/")) component.library = file->path;
    component.distribution = file->distribution;
  }
  if (!wanted.library.empty()) {
    const CudaFile* file = shared_library(install, wanted.library);
    if (file == nullptr) return std::nullopt;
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

void report_missing(const std::vector<std::string>& missing, const CudaInstall& install, Problems& problems) {
  if (missing.empty()) return;
  if (!install.from_wheels()) {
    problems.add(
        "the CUDA {} toolkit in {} lacks {}. Add to the toolkit, or take all of CUDA from pip wheels with "
        "TRUEWHEEL_CUDA_FROM_WHEELS=ON; the two are never mixed.",
        install.version.series(), install.root, join_quoted(missing));
    return;
  }
  const uint64_t major = install.version.major;
  std::vector<std::string> installable;
  std::string lines;
  for (const std::string& name : missing) {
    const CudaWheel& wheel = wheel_holding(cuda_component(name), major);
    const std::string distribution = wheel.distribution(major);
    const auto installed = std::ranges::find(install.distributions, distribution, &Distribution::name);
    if (major < wheel.first_major || (name == "nvcc" && major < first_major_with_nvcc_wheel)) {
      problems.add("no wheel of CUDA {} holds `{}`. Use a toolkit, or the wheels of CUDA {}.", major, name,
                   assumed_series);
    } else if (installed != install.distributions.end()) {
      problems.add(
          "`{}` is not in the installed {} {}. That release lacks it, or files were removed:\n"
          "  pip install --force-reinstall --no-deps {}=={}",
          name, distribution, installed->version, distribution, installed->version);
    } else {
      installable.push_back(name);
      lines += fmt::format("\n  {} (in {})", name, distribution);
    }
  }
  if (installable.empty()) return;
  problems.add("the wheels of CUDA {} lack:{}\nTo install what is missing:\n  {}", install.version.series(), lines,
               cuda_install_command(installable, install.version.series()));
}

/// The nvcc wheel requires crt, NVVM and the runtime without pinning them. A newer nvcc trips CCCL's version check,
/// and a newer NVVM writes PTX that ptxas refuses. Patch numbers differ within one release.
std::optional<std::string> describe_skew(const CudaInstall& install) {
  std::vector<std::string> skewed;
  std::vector<std::string> versions;
  for (const std::string name : {"nvcc", "crt", "nvvm"}) {
    const std::string distribution =
        wheel_holding(cuda_component(name), install.version.major).distribution(install.version.major);
    const auto installed = std::ranges::find(install.distributions, distribution, &Distribution::name);
    if (installed == install.distributions.end()) continue;
    if (SdkVersion::parse(installed->version).series() == install.version.series()) continue;
    skewed.push_back(name);
    add_unique(versions, fmt::format("{} {}", distribution, installed->version));
  }
  if (skewed.empty()) return std::nullopt;
  return fmt::format("the CUDA runtime is {}, which does not match {}. To align them:\n  {}", install.version.series(),
                     join(versions, ", "), cuda_install_command(skewed, install.version.series()));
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

LinkTree home_tree(const CudaInstall& install) {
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
  tree.files["version.txt"] = fmt::format("CUDA Version {}\n", install.version.text());
  return tree;
}

/// Gives a component of the driver its library: the machine's, or a stub in the tree.
void add_driver_library(SdkComponent& component, Sdk& sdk, const CudaInstall& install,
                        const std::optional<std::string>& chosen, SystemLibraries& system,
                        const Architecture& architecture) {
  component.soname = driver_soname(component.name);
  const std::string folder = install.from_wheels() ? "lib/stubs/" : "link-stubs/";
  const std::string plain = *unversioned_name(component.soname);
  if (const auto library = find_driver_library(component.soname, chosen, system)) {
    component.library = *library;
    sdk.home.links[folder + plain] = *library;
    return;
  }
  // CMake puts the folder of anything named `*.so` on the RPATH, so the file that it links has another ending.
  const std::string name = replace_all(plain, ".so", ".stub");
  component.library = folder + name;
  component.is_stub = true;
  sdk.home.files[folder + name] = driver_stub(component.soname, install, architecture);
  sdk.home.links[folder + plain] = name;
  sdk.home.links[folder + component.soname] = name;
}

/// A project need not name a wheel that another of its wheels requires, as cuSPARSE's requires nvJitLink's.
std::string inherited_via(const Sdk& sdk, const std::string& distribution, const CudaInstall& install) {
  for (const SdkWheel& wheel : sdk.wheels) {
    const auto installed = std::ranges::find(install.distributions, wheel.distribution, &Distribution::name);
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
  add_to_wheels(sdk.wheels, component, shared_library(install, known.library)->site, via);
}

}  // namespace

Sdk find_cuda(const SdkRequest& request, const std::optional<std::string>& driver, SystemLibraries& system,
              const Architecture& architecture) {
  check_version_request(request);
  std::vector<std::string> known;
  for (const CudaComponent& component : cuda_components()) known.emplace_back(component.name);
  const std::vector<std::string> asked = known_components(request.components, known);
  CudaInstall install = choose_install(request, asked, system, architecture);
  const std::vector<std::string> needed = with_cuda_needs(asked, install.version.major);

  Problems problems;
  check_skew(install, needed, problems);
  Sdk sdk{.name = "CUDA",
          .kind = install.from_wheels() ? "wheels" : "toolkit",
          .version = install.version.text(),
          .root = install.root,
          .home = home_tree(install)};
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
      if (!driver_soname(name).empty()) add_driver_library(*component, sdk, install, driver, system, architecture);
      (is_needed ? sdk.components : sdk.also_installed).push_back(std::move(*component));
    } catch (const Error& error) {
      if (is_needed || name == "cuda_driver" || name == "cudart") problems.add("{}", error.what());
    }
  }
  report_missing(missing, install, problems);
  problems.raise_if_any();

  for (const Distribution& distribution : install.distributions) add_unique(sdk.sites, distribution.site);
  for (const SdkComponent& component : sdk.components) {
    if (!driver_soname(component.name).empty()) sdk.system_libraries.push_back(component.soname);
    if (install.from_wheels()) add_sibling(sdk, component, contains(asked, component.name), install);
  }
  return sdk;
}

}  // namespace truewheel
