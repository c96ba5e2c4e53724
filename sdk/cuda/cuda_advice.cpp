#include "sdk/cuda/cuda_advice.h"

#include <set>

#include "base/text/text.h"
#include "sdk/cuda/cuda_catalog.h"
#include "sdk/install/python_sites.h"

namespace truewheel {

std::string cuda_install_advice(const std::vector<std::string>& components, const std::string& series,
                                const std::vector<std::string>& sites) {
  // The parts of one release have unrelated version numbers, and only `cuda-toolkit` knows which belong together.
  const uint64_t major = SdkVersion::parse(series).major;
  std::set<std::string_view> extras;
  std::vector<std::string> requirements;
  for (const std::string& name : components) {
    const CudaWheel& wheel = wheel_holding(cuda_component(name), major);
    if (wheel.extra.empty()) {
      add_unique(requirements, wheel.distribution(major));
    } else {
      extras.insert(wheel.extra);
    }
  }
  const bool is_isolated = is_isolated_build(sites);
  if (is_isolated) {
    for (std::string& requirement : requirements) requirement = fmt::format("\"{}\"", requirement);
  }
  if (!extras.empty()) {
    requirements.insert(requirements.begin(), fmt::format("\"cuda-toolkit[{}]=={}.*\"", join(extras, ","), series));
  }
  if (!is_isolated) return "pip install " + join(requirements, " ");
  return fmt::format("add {} to `build-system.requires` in pyproject.toml, as this build is isolated",
                     join(requirements, ", "));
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
    const Distribution* installed = find_distribution(install.distributions, distribution);
    if (major < wheel.first_major || (name == "nvcc" && major < first_major_with_nvcc_wheel)) {
      problems.add(
          "no wheel of CUDA {0} holds `{1}`. Use a toolkit of CUDA {0}, or move the build, and any torch, to CUDA {2}.",
          major, name, assumed_cuda_series);
    } else if (installed != nullptr) {
      problems.add(
          "`{}` is not in the installed {} {}. That release lacks it, or files were removed:\n"
          "  {}",
          name, distribution, installed->version,
          is_isolated_build(install.sites())
              ? "name another release in `build-system.requires`"
              : fmt::format("pip install --force-reinstall --no-deps {}=={}", distribution, installed->version));
    } else {
      installable.push_back(name);
      lines += fmt::format("\n  {} (in {})", name, distribution);
    }
  }
  if (installable.empty()) return;
  problems.add("the wheels of CUDA {} lack:{}\nTo install what is missing:\n  {}", install.version.series(), lines,
               cuda_install_advice(installable, install.version.series(), install.sites()));
}

/// The nvcc wheel requires crt, NVVM and the runtime without pinning them. A newer nvcc trips CCCL's version check,
/// and a newer NVVM writes PTX that ptxas refuses. Patch numbers differ within one release.
std::optional<std::string> describe_skew(const CudaInstall& install) {
  std::vector<std::string> skewed;
  std::vector<std::string> versions;
  for (const std::string name : {"nvcc", "crt", "nvvm"}) {
    const std::string distribution =
        wheel_holding(cuda_component(name), install.version.major).distribution(install.version.major);
    const Distribution* installed = find_distribution(install.distributions, distribution);
    if (installed == nullptr) continue;
    if (SdkVersion::parse(installed->version).series() == install.version.series()) continue;
    skewed.push_back(name);
    add_unique(versions, fmt::format("{} {}", distribution, installed->version));
  }
  if (skewed.empty()) return std::nullopt;
  return fmt::format("the CUDA runtime is {}, which does not match {}. To align them:\n  {}", install.version.series(),
                     join(versions, ", "), cuda_install_advice(skewed, install.version.series(), install.sites()));
}

}  // namespace truewheel
