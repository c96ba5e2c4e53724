#include "sdk/cuda/cuda_choice.h"

#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "sdk/cuda/cuda_advice.h"
#include "sdk/cuda/cuda_catalog.h"

namespace truewheel {
namespace {

std::string built_for(const TorchBuild& torch) {
  return fmt::format("torch {} was built for CUDA {}", torch.version, torch.cuda);
}

bool suits(const SdkVersion& version, const std::optional<TorchBuild>& torch) {
  return !torch || SdkVersion::parse(torch->cuda).major == version.major;
}

/// Images set `CUDA_HOME` for everyone, but this variable is set for a build.
bool is_named_for_cmake(const CudaInstall& toolkit) {
  const std::optional<std::string> root = environment_variable("CUDAToolkit_ROOT");
  return root && same_file(*root, toolkit.root);
}

std::vector<std::string> lacking(const CudaInstall& install, std::vector<std::string> components) {
  std::erase_if(components, [&](const std::string& name) { return install.has(cuda_component(name)); });
  return components;
}

class CudaSearch {
 public:
  CudaSearch(const SdkRequest& request, const std::vector<std::string>& components,
             const std::optional<TorchBuild>& torch, SystemLibraries& system)
      : request_(request), components_(components), torch_(torch), system_(system) {}

  CudaInstall choose() {
    const bool only_toolkits = request_.from_wheels == FromWheels::off || request_.root;
    if (request_.from_wheels != FromWheels::on) {
      const auto objection = [&](const CudaInstall& toolkit) { return objection_to(toolkit); };
      std::optional<CudaInstall> toolkit = find_cuda_toolkit(request_, objection, system_, searched_);
      if (!toolkit && only_toolkits && first_passed_over_) return first_passed_over_->toolkit;
      if (first_passed_over_) {
        log_warning("the CUDA {} toolkit in {} is passed over, as {}", first_passed_over_->toolkit.version.series(),
                    first_passed_over_->toolkit.root, first_passed_over_->reason);
      }
      if (toolkit) return std::move(*toolkit);
      if (only_toolkits) fail_without_toolkit();
      for (const std::string& place : searched_) log_debug("no CUDA toolkit in {}", place);
    }
    return choose_wheels();
  }

 private:
  struct PassedOver {
    CudaInstall toolkit;
    std::string reason;
  };

  bool follows_torch() const { return torch_ && !request_.version; }

  std::optional<std::string> objection_to(const CudaInstall& toolkit) {
    if (request_.root || is_named_for_cmake(toolkit)) return std::nullopt;
    std::optional<std::string> reason;
    if (follows_torch() && !suits(toolkit.version, torch_)) {
      reason = built_for(*torch_);
    } else if (request_.prepares_build) {
      const std::vector<std::string> missing = lacking(toolkit, components_);
      reason = missing.empty() ? objection_for_torch(toolkit) : "it lacks " + join_quoted(missing);
    }
    if (reason && !first_passed_over_) first_passed_over_ = {toolkit, *reason};
    return reason;
  }

  /// A minimal toolkit lacks the libraries whose headers `ATen/cuda/CUDAContext.h` includes. Not every extension
  /// includes that, so the toolkit gives way only to wheels that have all that it has to offer.
  std::optional<std::string> objection_for_torch(const CudaInstall& toolkit) const {
    const std::vector<std::string> missing = lacking(toolkit, {"cublas", "cusparse", "cusolver"});
    if (!torch_ || missing.empty() || request_.from_wheels == FromWheels::off) return std::nullopt;
    for (const CudaInstall& wheels : cuda_wheel_installs(request_.sites())) {
      if (wheels.version.major != toolkit.version.major || !meets_request(wheels.version, request_) ||
          !lacking(wheels, missing).empty())
        continue;
      std::string reason = fmt::format("it lacks {}, which torch's CUDA headers include", join_quoted(missing));
      std::vector<std::string> wanted = components_;
      for (const std::string& name : missing) add_unique(wanted, name);
      if (request_.may_want_compiler && toolkit.has(cuda_component("nvcc"))) add_unique(wanted, "nvcc");
      const std::vector<std::string> absent = lacking(wheels, with_cuda_needs(wanted, wheels.version.major));
      if (absent.empty()) return reason;
      const bool can_be_had = !contains(absent, "nvcc") || wheels.version.major >= first_major_with_nvcc_wheel;
      log_warning(
          "the CUDA toolkit in {} is kept, though {}. If the build needs them, add them to it{}", toolkit.root, reason,
          can_be_had
              ? ", or complete the wheels:\n  " + cuda_install_advice(absent, wheels.version.series(), wheels.sites())
              : ".");
    }
    return std::nullopt;
  }

  CudaInstall choose_wheels() {
    const std::vector<std::string> sites = request_.sites();
    std::vector<CudaInstall> installs;
    std::vector<std::string> found;
    for (CudaInstall& install : cuda_wheel_installs(sites)) {
      found.push_back(install.version.series());
      if (follows_torch() ? suits(install.version, torch_) : meets_request(install.version, request_)) {
        installs.push_back(std::move(install));
      }
    }
    if (installs.size() == 1) return std::move(installs.front());
    if (installs.size() > 1) {
      fail(
          "the wheels of CUDA {} are installed, and majors cannot be mixed. Choose one with TRUEWHEEL_CUDA_VERSION={} "
          "(or `--cuda-version`).",
          join(found, " and "), installs.back().version.major);
    }
    searched_.push_back(fmt::format("the wheels in {} ({})", join(sites, ", "),
                                    found.empty() ? "no CUDA runtime" : "only CUDA " + join(found, " and ")));
    fail_without_wheels(sites);
  }

  std::string not_found() const {
    std::string wanted = request_.version ? " " + *request_.version : "";
    if (follows_torch()) wanted = fmt::format(" {}", SdkVersion::parse(torch_->cuda).major);
    return fmt::format("CUDA{} was not found. Searched:\n  {}\n", wanted, join(searched_, "\n  "));
  }

  [[noreturn]] void fail_without_toolkit() const {
    fail(
        "{}Point CUDAToolkit_ROOT (or `--root`) at a toolkit, or leave it out and set TRUEWHEEL_CUDA_FROM_WHEELS to "
        "AUTO or ON to use pip wheels.",
        not_found());
  }

  [[noreturn]] void fail_without_wheels(const std::vector<std::string>& sites) const {
    std::string series(trim(request_.version.value_or(std::string(assumed_cuda_series))));
    if (torch_ && meets_request(SdkVersion::parse(torch_->cuda), request_)) {
      series = SdkVersion::parse(torch_->cuda).series();
    }
    std::string text = not_found();
    if (follows_torch()) {
      text += fmt::format("That major is wanted as {}; TRUEWHEEL_CUDA_VERSION (or `--cuda-version`) chooses another.\n",
                          built_for(*torch_));
    }
    const uint64_t major = SdkVersion::parse(series).major;
    if (contains(components_, "nvcc") && major < first_major_with_nvcc_wheel) {
      fail("{}No wheel of CUDA {} holds `nvcc`, so install a toolkit of CUDA {}.", text, major, major);
    }
    std::vector<std::string> components = components_;
    add_unique(components, "cudart");
    fail("{}To build with pip wheels:\n  {}", text,
         cuda_install_advice(with_cuda_needs(components, major), series, sites));
  }

  const SdkRequest& request_;
  const std::vector<std::string>& components_;
  const std::optional<TorchBuild>& torch_;
  SystemLibraries& system_;
  std::vector<std::string> searched_;
  std::optional<PassedOver> first_passed_over_;
};

std::optional<TorchBuild> installed_cuda_torch(const std::vector<std::string>& sites, SystemLibraries& system) {
  for (const std::string& site : sites) {
    const std::optional<std::string> source = read_file_if_present(join_path(site, "torch/version.py"));
    if (!source) continue;
    TorchBuild torch = parse_torch_build(*source);
    // In a cross build the interpreter's torch is for another machine.
    const Probe core = system.probe(join_path(site, "torch/lib/libc10.so"));
    const bool is_foreign = !core.rejection.empty() && !core.stops_loader;
    if (is_foreign || SdkVersion::parse(torch.cuda).major == 0) break;
    return torch;
  }
  return std::nullopt;
}

}  // namespace

CudaChoice choose_cuda(const SdkRequest& request, const std::vector<std::string>& components, SystemLibraries& system) {
  std::optional<TorchBuild> torch;
  std::string without_sites;
  try {
    torch = installed_cuda_torch(request.sites(), system);
  } catch (const Error& error) {
    if (request.names_sites && request.prepares_build) throw;
    without_sites = error.what();  // A toolkit needs no Python.
  }
  CudaInstall install = CudaSearch(request, components, torch, system).choose();
  if (!without_sites.empty()) {
    log_line(request.names_sites ? LogLevel::warning : LogLevel::debug,
             "the toolkit is not compared with torch: " + without_sites);
  }
  if (!suits(install.version, torch)) {
    log_warning("{} CUDA {}, but {}. An extension for it would load a second CUDA runtime.",
                install.from_wheels() ? "the wheels are" : fmt::format("the toolkit in {} is", install.root),
                install.version.series(), built_for(*torch));
  }
  return {std::move(install), torch};
}

}  // namespace truewheel
