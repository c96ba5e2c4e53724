// What a build of PyTorch says of itself in `torch/version.py`, read without running it.
#pragma once

#include <string>
#include <string_view>

namespace truewheel {

/// A field is empty where the file has `None`, or nothing.
struct TorchBuild {
  std::string version;  // "2.16.0+cu132"
  std::string cuda;     // "13.2"
  std::string hip;
};

TorchBuild parse_torch_build(std::string_view version_py);

/// The quoted value in a line such as `NAME="x"` or `name: Optional[str] = 'x'`; "" for none.
std::string quoted_value(std::string_view text, std::string_view name);

}  // namespace truewheel
