// One CUDA installation, of one major and one origin, as the files that a toolkit would have.
#pragma once

#include <map>

#include "formats/python/site_packages.h"
#include "sdk/cuda/cuda_catalog.h"
#include "sdk/install/sdk.h"

namespace truewheel {

struct CudaFile {
  std::string path;
  std::string distribution;  // Empty in a toolkit.
  std::string site;
  /// The distribution for another major that was installed later over the same path.
  std::string overwritten_by;
};

struct CudaInstall {
  std::string root;  // Empty for wheels.
  SdkVersion version;
  /// By path in a toolkit: "include/cuda.h", "lib/libcudart.so.12", "bin/ptxas". For wheels it is every file; for a
  /// toolkit, those that the components name.
  std::map<std::string, CudaFile> files;
  std::vector<Distribution> distributions;

  bool from_wheels() const { return root.empty(); }
  /// These three give null for what is absent.
  const CudaFile* file(const std::string& name) const;
  const CudaFile* header(std::string_view name) const;
  const CudaFile* shared_library(std::string_view name) const;
  bool has(const CudaComponent& component) const;
  /// The folders that its wheels are installed in.
  std::vector<std::string> sites() const;
};

/// One for each major that has its runtime wheel in `sites`, the oldest first.
std::vector<CudaInstall> cuda_wheel_installs(const std::vector<std::string>& sites);

/// Why a toolkit will not do, or nothing.
using ToolkitObjection = std::function<std::optional<std::string>(const CudaInstall&)>;

/// The first toolkit that meets the request and no objection. `searched` gains each place tried, with the reason it
/// would not do.
std::optional<CudaInstall> find_cuda_toolkit(const SdkRequest& request, const ToolkitObjection& objection,
                                             SystemLibraries& system, std::vector<std::string>& searched);

/// From `CUDART_VERSION`, as neither sonames nor the versions of wheels give it reliably.
std::optional<SdkVersion> cuda_version_in(const std::string& cuda_runtime_api_header);

}  // namespace truewheel
