#include "bundler/gpu/gpu_paths.h"

#include <algorithm>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/library_names.h"

namespace truewheel {
namespace {

/// Globs of their names, without `lib` and the ending. A package's plugin for one of them often starts alike.
constexpr std::string_view gpu_vendors_libraries =
    "cublas cublasLt cublasmp cudnn cudnn_adv* cudnn_cnn* cudnn_engines_* cudnn_ext cudnn_graph cudnn_heuristic "
    "cudnn_ops cudnn_ops_infer cudnn_ops_train cufft cufftw cufftMp curand cusolver cusolverM[gp] cusparse cusparseLt "
    "cutensor cutensorM[gp] cudss cufile cupti nccl nccl_device nppc npps nppial nppicc nppicom nppidei nppi[fgm] "
    "nppis[tu] nppitc nvjpeg nvjpeg2k nvshmem_host nvshmem_device* nvcomp "
    "nvinfer nvinfer_builder_resource* nvinfer_lean nvinfer_plugin nvinfer_vc_plugin nvperf_host nvperf_target "
    "checkpoint pcsamplingutil rocblas rocfft rocfft-device-* rocrand rocsolver rocsparse rccl hipblas hipblaslt "
    "hipsparse hipsparselt MIOpen";

bool is_among(std::string_view text, size_t at, std::string_view set) {
  return at < text.size() && contains(set, text[at]);
}

/// At the start, after a sign or a leading `lib`, or at a capital as in `fmhaSm90`.
bool starts_path_word(std::string_view path, size_t at) {
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  const std::string_view before = path.substr(0, at);
  if (before.empty() || before == "lib" || before.ends_with("/lib")) return true;
  return is_small(before.back()) ? is_capital(path[at]) : !is_capital(before.back());
}

/// The length of the `sm_90a`, `gfx90a-xnack+` or `cuda12.8` that `text` starts with; 0 for none.
size_t variant_word_length(std::string_view text) {
  constexpr std::string_view leads[] = {"sm", "compute", "gfx", "cuda", "cu", "rocm"};
  const auto is_digit_at = [&](size_t at) { return is_among(text, at, "0123456789"); };
  for (const std::string_view lead : leads) {
    if (!text.starts_with(lead)) continue;
    const size_t number = lead.size() + (is_among(text, lead.size(), "_-") ? 1 : 0);
    if (!is_digit_at(number)) continue;
    size_t end = number;
    while (is_digit_at(end) || (is_among(text, end, "._-") && is_digit_at(end + 1))) ++end;
    if (is_among(text, end, "acfx")) ++end;
    for (const std::string_view more : {"generic", "sramecc", "xnack"}) {
      if (!is_among(text, end, "-_:") || !text.substr(end + 1).starts_with(more)) continue;
      end += 1 + more.size();
      if (more != "generic" && is_among(text, end, "+-")) ++end;
    }
    if (end - number > 1 || lead == "rocm") return end;  // `sm3` is a hash function.
  }
  return 0;
}

void add_named_gpu(std::string_view word, GpuPath& path) {
  if (word.starts_with("cu") || word.starts_with("rocm")) return;
  path.has_gpu_word = true;
  const std::vector<std::string> numbers = split_list(word.substr(word.find_first_of("0123456789")), "._-:");
  if (word.starts_with("gfx")) {
    path.gpus.push_back({.processor = "gfx" + numbers[0]});
    return;
  }
  std::string digits = numbers[0] + (numbers.size() > 1 && numbers[1].size() == 1 ? numbers[1] : "");
  if (digits.ends_with('a') || digits.ends_with('f')) digits.pop_back();
  if (digits.size() <= 3) path.gpus.push_back({.capability = static_cast<int>(parse_unsigned(digits).value_or(0))});
}

}  // namespace

GpuPath read_gpu_path(std::string_view path) {
  const std::string text = lowercase(path);
  GpuPath read;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = std::string_view(text).substr(at);
    const size_t length = starts_path_word(path, at) ? variant_word_length(rest) : 0;
    if (length > 0) add_named_gpu(rest.substr(0, length), read);
    read.pattern += length > 0 ? '*' : path[at];
    at += std::max<size_t>(length, 1);
  }
  return read;
}

bool is_gpu_vendors_library(const std::string& member) {
  const std::string stem = without_bundling_hashes(stem_of(member));
  if (stem.starts_with("nvshmem_transport_") || stem.starts_with("nvshmem_bootstrap_")) return true;
  return stem.starts_with("lib") && any_glob_matches(split(gpu_vendors_libraries, ' '), stem.substr(3));
}

bool is_in_gpu_vendors_folder(const std::string& member) {
  return any_glob_matches({"*/rocblas/library/*", "*/hipblaslt/library/*", "*/hipsparselt/library/*"}, member);
}

}  // namespace truewheel
