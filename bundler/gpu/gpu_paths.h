// What the path of a file with GPU code says about it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bundler/gpu/gpu.h"

namespace truewheel {

/// `cu12/gemm_sm90a.cubin` has the pattern `*/gemm_*.cubin` and names 9.0. `prism20.so` names nothing.
struct GpuPath {
  std::string pattern;  // With `*` for each word that names a GPU or a toolkit.
  bool has_gpu_word = false;
  std::vector<Gpu> gpus;  // Without suffixes and features.
};

GpuPath read_gpu_path(std::string_view path);

/// Whether it is one of NVIDIA's or AMD's own libraries, under its own name or a repair's.
bool is_gpu_vendors_library(const std::string& member);

/// Whether it lies in a folder that one of AMD's libraries loads its kernels from.
bool is_in_gpu_vendors_folder(const std::string& member);

}  // namespace truewheel
