// How a wheel's binaries bind to torch.
//
// Torch keeps its C functions, such as `aoti_torch_get_dim` and `torch_call_dispatcher`, from one release to the next.
// Its C++ changes freely: that is every import that mentions `at::`, `c10::` or `torch::`, but for `torch::stable` and
// `torch::headeronly`. A module's `.abi3.so` suffix says nothing about either.
// Rules: https://docs.pytorch.org/docs/stable/notes/libtorch_stable_abi.html
//
// The least release comes from the version marks in torch's headers. It is a lower bound, since the package's Python
// code may need more.
#pragma once

#include "bundler/abi/release_table.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

struct BinaryImport {
  const Binary* binary;
  std::string symbol;
};

struct TorchUse {
  std::vector<BinaryImport> unstable;
  /// The first release that has all the stable functions that are imported, as "2.10". Empty when none is.
  std::string least_release;
  /// Stable functions that are newer than the table, and so than `least_release`.
  std::vector<std::string> unlisted;

  bool is_used() const { return !unstable.empty() || !least_release.empty(); }
  bool is_stable() const { return is_used() && unstable.empty(); }
};

/// Only members count, and only for what they cannot load without. A wheel with its own torch uses none.
TorchUse torch_use_of(const Resolution& resolution);

/// One sentence for `show`, or nothing when torch is not used.
std::string torch_abi_line(const Resolution& resolution);

}  // namespace truewheel
