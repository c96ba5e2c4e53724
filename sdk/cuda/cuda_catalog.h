// Which of NVIDIA's wheels holds what. CUDA 11 and 12 have a folder per wheel (`nvidia/cublas`) and a suffix on the
// name (`nvidia-cublas-cu12`). From 13 the toolkit's wheels drop the suffix and merge into `nvidia/cu13`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

struct CudaWheel {
  std::string_view name;  // Without the suffix.
  /// The extra of the `cuda-toolkit` distribution that pins it. Empty for products outside the toolkit, which keep
  /// their suffix in every major.
  std::string_view extra;
  uint64_t first_major = 11;

  std::string distribution(uint64_t major) const;
};

struct CudaComponent {
  std::string_view name;  // As CMake's `CUDA::` targets spell it.
  std::string_view wheel;
  std::string_view header;
  std::string_view library;  // Without `lib` and `.so`.
  std::string_view file;     // A program or static library, by its path in a toolkit.
  std::string_view needs;    // Components, separated by spaces.
  uint64_t first_major = 11;
};

const std::vector<CudaWheel>& cuda_wheels();
const std::vector<CudaComponent>& cuda_components();
const CudaComponent& cuda_component(std::string_view name);
const CudaWheel& wheel_holding(const CudaComponent& component, uint64_t major);

/// `names`, then all that their headers and libraries need in that major.
std::vector<std::string> with_cuda_needs(std::vector<std::string> names, uint64_t major);

}  // namespace truewheel
