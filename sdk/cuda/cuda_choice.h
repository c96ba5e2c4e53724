// Chooses the one CUDA that a build gets. Its major is the one asked for, or else that of the installed torch, whose
// runtime an extension shares. Beside a torch built for 12.8:
//
//   a 12.4 toolkit                  is kept
//   a 13.0 toolkit                  is passed over, with a warning, for the wheels of CUDA 12
//   a 13.0 toolkit given by --root  is kept, with a warning
#pragma once

#include "formats/python/torch_build.h"
#include "sdk/cuda/cuda_install.h"

namespace truewheel {

struct CudaChoice {
  CudaInstall install;
  /// The torch that Python would import, if it was built for CUDA and for the target.
  std::optional<TorchBuild> torch;
};

/// `components` are those asked for, as the catalog spells them.
CudaChoice choose_cuda(const SdkRequest& request, const std::vector<std::string>& components, SystemLibraries& system);

}  // namespace truewheel
