#include "bundler/policy/special_libraries.h"

#include <algorithm>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/architecture.h"

namespace truewheel {

bool is_libpython(const std::string& name) {
  return any_glob_matches({"libpython[23].so*", "libpython[23].[0-9]*.so*"}, base_name(name));
}

bool is_nvidia_driver(const std::string& name) {
  return any_glob_matches({"libcuda.so*", "libcuda-????????.so*", "libnvidia-*", "libnvcuvid[.-]*", "libnvoptix[.-]*",
                           "libcudadebugger[.-]*"},
                          base_name(name));
}

bool is_graphics_driver(const std::string& name) {
  // ANGLE's `libEGL.so` and `libGLESv2.so`, which browsers carry, have no number and stand alone.
  const auto is_named = [file = base_name(name)](const std::string& stem) {
    return any_glob_matches({stem + ".so.[0-9]*", stem + "-????????.so.[0-9]*"}, file);
  };
  return std::ranges::any_of(
      std::vector<std::string>{"libGL", "libEGL", "libGLX", "libOpenGL", "libGLdispatch", "libGLESv1_CM", "libGLESv2",
                               "libEGL_*", "libGLX_*", "libglapi", "libgbm"},
      is_named);
}

bool is_driver_interface(const std::string& name) {
  return is_nvidia_driver(name) || any_glob_matches({"libGL*.so*", "libEGL*.so*", "libOpenGL.so*", "libOpenCL.so*",
                                                     "libvulkan*.so*", "libze_*.so*", "libdxcore.so", "libibverbs.so*",
                                                     "libmlx5.so*", "libgdrapi.so*", "libittnotify.so", "libJitPI.so"},
                                                    name);
}

bool is_part_of_glibc(const std::string& name) {
  return libc_of_loader(name).has_value() ||
         any_glob_matches({"lib[cm].so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "libutil.so.1", "libanl.so.1",
                           "libresolv.so.2", "libmvec.so.1", "libnsl.so.1"},
                          name);
}

bool is_openmp_runtime(const std::string& name) {
  return any_glob_matches({"libgomp.so*", "libomp.so*", "libiomp5.so*"}, name);
}

bool is_torch_library(const std::string& name) {
  return any_glob_matches({"libtorch.so", "libtorch_cpu.so", "libtorch_python.so", "libtorch_cuda*.so",
                           "libtorch_hip.so", "libtorch_xpu.so", "libc10.so", "libc10_*.so"},
                          base_name(name));
}

bool is_cuda_runtime(const std::string& name) {
  return any_glob_matches({"libcudart.so*", "libcudart[.-]*.so*"}, base_name(name));
}

std::optional<int> cuda_major_of(const std::string& name) {
  constexpr std::string_view numbered_as_cuda[] = {
      "libcudart", "libcublas", "libcublasLt", "libnvblas", "libnvrtc",  "libnvJitLink", "libnvfatbin",
      "libcupti",  "libnvjpeg", "libnppc",     "libnppial", "libnppicc", "libnppidei",   "libnppif",
      "libnppig",  "libnppim",  "libnppist",   "libnppisu", "libnppitc", "libnpps"};
  const std::string file = base_name(name);
  const size_t suffix = file.find(".so.");
  if (suffix == std::string::npos || !contains(numbered_as_cuda, file.substr(0, file.find_first_of(".-")))) {
    return std::nullopt;
  }
  const std::optional<uint64_t> number = parse_unsigned(split(file.substr(suffix + 4), '.').front());
  // CUPTI's own file is named for a year: `libcupti.so.2025.1.1`.
  return number && *number < 100 ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

}  // namespace truewheel
