// Libraries that need more care than being copied.
#pragma once

#include <optional>
#include <string>

namespace truewheel {

/// The interpreter supplies these symbols, and many Pythons have no such file.
bool is_libpython(const std::string& name);
/// Part of NVIDIA's driver, which must match the user's kernel module. Also knows the hashed names of bundled copies.
bool is_nvidia_driver(const std::string& name);
/// The front of the user's OpenGL or EGL driver, or a part of Mesa. Each half loads the other by its usual name and
/// shares state with it, so a copy does not work with the user's other half. Also knows hashed names.
bool is_graphics_driver(const std::string& name);
/// Any library through which programs look for the user's hardware or profiler, NVIDIA's driver included.
bool is_driver_interface(const std::string& name);
/// Tied to the loader by private symbols, so it cannot run beside another glibc.
bool is_part_of_glibc(const std::string& name);
/// Two copies in one process fight over threads.
bool is_openmp_runtime(const std::string& name);
/// libtorch, libc10 and their parts for Python and for GPUs.
bool is_torch_library(const std::string& name);

/// libcudart. Also knows hashed names.
bool is_cuda_runtime(const std::string& name);
/// The CUDA major version that a library's name proves, as in `libcublas.so.12` or `libcudart-1a2b3c4d.so.11.0`.
/// Nothing for those that count on their own: CUDA 13 has `libcufft.so.12` and `libcusparse.so.12`.
std::optional<int> cuda_major_of(const std::string& name);

}  // namespace truewheel
