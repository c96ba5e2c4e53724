#include "sdk/cuda/cuda_build.h"

#include <algorithm>

#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "sdk/cuda/cuda_advice.h"
#include "sdk/install/tree_cache.h"

namespace truewheel {
namespace {

bool has_nvcc(const Sdk& cuda) {
  const auto is_nvcc = [](const SdkComponent& component) { return component.name == "nvcc"; };
  return std::ranges::any_of(cuda.components, is_nvcc) || std::ranges::any_of(cuda.also_installed, is_nvcc);
}

/// Where `-lcuda` finds a library on a machine without a driver.
std::optional<std::string> stubs_folder(const std::string& home) {
  for (const char* folder : {"lib64/stubs", "lib/stubs", "link-stubs"}) {
    if (is_file(join_path(home, folder) + "/libcuda.so")) return join_path(home, folder);
  }
  return std::nullopt;
}

}  // namespace

std::string prepare_cuda_home(const Sdk& cuda, const std::optional<std::string>& given) {
  std::string home = cuda.root;
  if (given) {
    home = write_home(cuda, *given);
  } else if (cuda.root.empty()) {
    home = cache_link_tree(cuda.home, "cuda-" + SdkVersion::parse(cuda.version).series());
  }
  if (has_text(home, ":")) {
    fail(
        "`{}` cannot serve as CUDA_HOME, since `PATH` cannot hold a colon. `--home` or TRUEWHEEL_CACHE_DIR gives it "
        "another place",
        home);
  }
  return home;
}

BuildEnvironment cuda_build_environment(const Sdk& cuda, const std::string& home) {
  BuildEnvironment environment;
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) environment.set[name] = home;
  if (environment_variable("CUDA_ROOT")) environment.set["CUDA_ROOT"] = home;
  // A toolkit that this named would pass for the user's own choice in a later search.
  if (cuda.root.empty()) environment.set["CUDAToolkit_ROOT"] = home;
  // A toolkit in /usr or in a conda environment shares `bin` with a Python, which must not displace the user's.
  const std::string programs = join_path(home, "bin");
  if (is_folder(programs))
    (is_file(programs + "/python3") ? environment.append : environment.prepend)["PATH"] = programs;
  if (const auto stubs = stubs_folder(home)) environment.append["LIBRARY_PATH"] = *stubs;
  return environment;
}

void add_command_variables(BuildEnvironment& environment, const Sdk& cuda, const SdkRequest& request,
                           const std::optional<std::string>& driver) {
  const std::string home = environment.set.at("CUDA_HOME");
  // The CMake package and `use_cuda` search again inside the build, and must come to the same end.
  environment.set["CUDAToolkit_ROOT"] = home;
  environment.set["TRUEWHEEL_CUDA_FROM_WHEELS"] = cuda.root.empty() ? "on" : "off";
  if (request.version) environment.set["TRUEWHEEL_CUDA_VERSION"] = *request.version;
  if (driver)
    environment.set["TRUEWHEEL_CUDA_DRIVER"] = lowercase(*driver) == "stub" ? *driver : absolute_path(*driver);
  if (!cuda.root.empty()) return;
  // It is a CMake list, which cannot hold every path.
  const std::vector<std::string> sites = request.sites();
  if (join(sites, "").find_first_of(";[]\\") == std::string::npos)
    environment.set["TRUEWHEEL_SITE_PACKAGES"] = join(sites, ";");
  // A build runs what it has made, as a test or to write type stubs. The loader knows a toolkit, but not wheels.
  environment.prepend["LD_LIBRARY_PATH"] = join_path(home, "lib");
}

void warn_about_nvcc(const Sdk& cuda, bool may_want_nvcc) {
  if (has_nvcc(cuda)) return;
  const std::optional<std::string> other = find_program("nvcc");
  if (!other && !may_want_nvcc) return;
  const SdkVersion version = SdkVersion::parse(cuda.version);
  std::string remedy = fmt::format("For `.cu` sources, install a toolkit of CUDA {} that has nvcc.", version.major);
  if (cuda.root.empty() && version.major >= first_major_with_nvcc_wheel) {
    remedy = "For `.cu` sources:\n  " + cuda_install_advice({"nvcc", "nvvm", "crt"}, version.series(), cuda.sites);
  }
  log_warning("this CUDA {} has no nvcc, so a build that looks for one {}. {}", version.series(),
              other ? fmt::format("takes `{}`, which is not part of it", *other) : "may leave out its CUDA code",
              remedy);
}

}  // namespace truewheel
