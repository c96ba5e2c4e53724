#include "bundler/machine/package_names.h"

#include <fmt/core.h>

#include "base/text/text.h"

namespace truewheel {
namespace {

/// In package names, `#` stands for the number after `.so.`, which Debian puts in the name of a library's package.
struct KnownLibrary {
  std::string_view stem;  // The soname up to `.so`.
  std::string_view dnf;
  std::string_view apt;
  std::string_view repository;  // Where it is not the distribution's own.
};

constexpr std::string_view nvidia = "NVIDIA's CUDA repository";
constexpr std::string_view amd = "AMD's ROCm repository";

constexpr KnownLibrary known_libraries[] = {
    {"libatomic", "libatomic", "libatomic#"},
    {"libbz2", "bzip2-libs", "libbz2-1.0"},
    {"libcrypto", "openssl-libs", "libssl#"},
    {"libcurl", "libcurl", "libcurl#"},
    {"libdrm", "libdrm", "libdrm#"},
    {"libdrm_amdgpu", "libdrm", "libdrm-amdgpu#"},
    {"libdw", "elfutils-libs", "libdw#"},
    {"libelf", "elfutils-libelf", "libelf#"},
    {"libffi", "libffi", "libffi#"},
    {"libgfortran", "libgfortran", "libgfortran#"},
    {"libgomp", "libgomp", "libgomp#"},
    {"libhwloc", "hwloc-libs", "libhwloc#"},
    {"libibverbs", "libibverbs", "libibverbs#"},
    {"libjpeg", "libjpeg-turbo", "libjpeg#-turbo"},
    {"liblzma", "xz-libs", "liblzma#"},
    {"libnuma", "numactl-libs", "libnuma#"},
    {"libomp", "libomp", "libomp-dev"},
    {"libopenblas", "openblas", "libopenblas#"},
    {"libOpenCL", "ocl-icd", "ocl-icd-libopencl#"},
    {"libpng16", "libpng", "libpng16-#"},
    {"libquadmath", "libquadmath", "libquadmath#"},
    {"librdmacm", "librdmacm", "librdmacm#"},
    {"libssl", "openssl-libs", "libssl#"},
    {"libtbb", "tbb", "libtbb#"},
    {"libtinfo", "ncurses-libs", "libtinfo#"},
    {"libuuid", "libuuid", "libuuid#"},
    {"libxml2", "libxml2", "libxml2"},
    {"libzstd", "libzstd", "libzstd#"},
    {"libcublas", "libcublas-#-*", "libcublas-#-*", nvidia},
    {"libcublasLt", "libcublas-#-*", "libcublas-#-*", nvidia},
    {"libcudart", "cuda-cudart-#-*", "cuda-cudart-#-*", nvidia},
    {"libcudnn", "libcudnn#-cuda-*", "libcudnn#-cuda-*", nvidia},
    {"libnccl", "libnccl", "libnccl#", nvidia},
    {"libnvrtc", "cuda-nvrtc-#-*", "cuda-nvrtc-#-*", nvidia},
    {"libamdhip64", "hip-runtime-amd", "hip-runtime-amd", amd},
    {"libhipblas", "hipblas", "hipblas", amd},
    {"libhipblaslt", "hipblaslt", "hipblaslt", amd},
    {"libhsa-runtime64", "hsa-rocr", "hsa-rocr", amd},
    {"libMIOpen", "miopen-hip", "miopen-hip", amd},
    {"librccl", "rccl", "rccl", amd},
    {"librocblas", "rocblas", "rocblas", amd},
};

}  // namespace

std::optional<std::string> well_known_package_hint(std::string_view soname) {
  const size_t suffix = soname.find(".so");
  if (suffix == std::string_view::npos) return std::nullopt;
  const std::vector<std::string> numbers = split_list(soname.substr(suffix + 3), ".");
  for (const KnownLibrary& library : known_libraries) {
    if (library.stem != soname.substr(0, suffix)) continue;
    // Only OpenSSL 1 has two numbers in both its soname and its package's name.
    const std::string number = numbers.empty() ? "*" : library.apt == "libssl#" ? join(numbers, ".") : numbers.front();
    return fmt::format("It is in the package `{}` (dnf) or `{}` (apt){}{}.", replace_all(library.dnf, "#", number),
                       replace_all(library.apt, "#", number), library.repository.empty() ? "" : ", from ",
                       library.repository);
  }
  return std::nullopt;
}

}  // namespace truewheel
