// What a maintainer asks first about a user's machine and torch.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/loading/machine_loader.h"

namespace truewheel {

/// A text is empty where the answer is not known.
struct MachineFacts {
  std::string system;  // "Debian GNU/Linux 12 (bookworm)".
  std::string architecture;
  std::string libc;
  std::string libc_version;
  bool has_nvidia_driver = false;
  std::string nvidia_driver;                                   // Its version.
  std::vector<std::pair<std::string, std::string>> variables;  // Those that are set, of those that steer loading.
};

MachineFacts machine_facts(MachineLoader& loader);

struct TorchFacts {
  std::string version;            // With its local label, which only `torch/version.py` has for PyPI's wheels.
  std::optional<bool> cxx11_abi;  // `_GLIBCXX_USE_CXX11_ABI`, by the names that libc10 exports.
  std::string cuda;               // "13.2".
  std::optional<int> cuda_major;
  std::string hip;
};

/// Nothing when torch is not installed.
std::optional<TorchFacts> torch_facts(const std::vector<Installed>& installed);

}  // namespace truewheel
