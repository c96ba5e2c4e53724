// One ROCm installation, as the prefixes that hold it.
#pragma once

#include "formats/python/site_packages.h"
#include "sdk/install/sdk.h"

namespace truewheel {

struct RocmPrefix {
  std::string path;
  std::string distribution;  // Empty in a native install.
  std::string site;
};

struct RocmInstall {
  std::string kind;  // "classic", "therock", "system" or "wheels".
  SdkVersion version;
  /// A native install has one. Wheels have core, then libraries, then devel if it has been expanded.
  std::vector<RocmPrefix> prefixes;
  std::vector<std::string> gpu_targets;
  /// The archive of a devel wheel that `rocm-sdk init` has not yet expanded.
  std::string unexpanded_devel;

  bool from_wheels() const { return kind == "wheels"; }
};

/// Fails, listing the places searched, when there is none that meets the request.
RocmInstall choose_rocm_install(const SdkRequest& request, const Sysroot& sysroot, const Architecture& architecture);

/// How to get `extras` of the `rocm` distribution, whose real builds are not on PyPI.
std::string rocm_install_hint(const std::string& extras, const std::string& version);

}  // namespace truewheel
