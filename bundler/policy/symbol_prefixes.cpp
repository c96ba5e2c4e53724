#include "bundler/policy/symbol_prefixes.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "base/text/text.h"
#include "formats/elf/mangling.h"

namespace truewheel {
namespace {

/// Both lists are of patterns. A row's symbols include those of the libraries that its own always need.
struct KnownLibraries {
  std::string_view libraries;
  std::string_view symbols;
};

constexpr KnownLibraries libraries_known_by_name[] = {
    {"libcuda[.-]*", "cu[A-Z]* cudbg*"},
    {"libcudart[.-]*", "cuda[A-Z]* __cuda*"},
    {"libcublas*", "cublas* cuda[A-Z]*"},
    {"libcudnn*", "cudnn*"},
    {"libcufft*", "cufft* fftw*"},
    {"libcufile*", "cuFile* cufile*"},
    {"libcupti[.-]*", "cupti* InitializeInjection*"},
    {"libcurand[.-]*", "curand*"},
    {"libcusolver* libcusparse*", "cusolver* cusparse* cublas* nvJitLink* __nvJitLink*"},
    {"libcutensor*", "cutensor* cublas*"},
    {"libnccl[.-]*", "nccl* pnccl*"},
    {"libnpp*", "npp*"},
    {"libnvJitLink[.-]*", "nvJitLink* __nvJitLink*"},
    {"libnvjpeg[.-]*", "nvjpeg*"},
    {"libnvrtc*", "nvrtc* __nvrtc*"},
    {"libnvshmem*", "nvshmem*"},
    {"libnvToolsExt[.-]*", "nvtx*"},
    {"libnvidia-ml[.-]*", "nvml*"},
    {"libnvcuvid[.-]* libnvidia-encode[.-]*", "cu[A-Z]* cuvid* NvEnc*"},
    {"libamdhip64[.-]* libhip* libhsa-runtime64[.-]* librocblas[.-]* librocfft[.-]* librocrand[.-]* librocsolver[.-]* "
     "librocsparse[.-]* librocm_smi64[.-]* libroctx64[.-]* libroctracer64[.-]* librccl[.-]* libMIOpen[.-]*",
     "hip* __hip* hsa* HSA_* roc[bfmrt]* rocs[op]* amd[_:]* rsmi_* nccl* miopen* Tensile* drm* elf_* gelf_* numa_* "
     "__gnu_*"},
    {"libX11.so.6 libXext.so.6 libXrender.so.1",
     "X[A-Z][a-z]* X[A-Z][A-Z][a-z]* X[A-Z][A-Z][A-Z][a-z]* _X* Xrm* Xmb* Xwc* Xutf8* Xkb* Xcms* Xdbe* Xext* xcb_* "
     "DPMS*"},
    {"libGL.so.1", "gl[A-Z]* X[A-Z][a-z]* _X* xcb_*"},
    {"libICE.so.6 libSM.so.6", "Ice[A-Z]* _Ice* Sm[cs][A-Z]* SmFree* _Sm*"},
    {"libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0", "g_* glib_* gobject_* _glib_*"},
    {"libexpat.so.1", "XML_*"},
    {"libatomic.so.1", "__atomic_* atomic_*"},
};

struct PatternRow {
  std::vector<std::string> libraries;
  std::vector<std::string> symbols;
};

std::vector<PatternRow> pattern_rows() {
  std::vector<PatternRow> rows;
  for (const auto& [libraries, symbols] : libraries_known_by_name)
    rows.push_back({split(libraries, ' '), split(symbols, ' ')});
  return rows;
}

/// Null for a library that is not known. The answers are kept, since each is asked for once for every import.
const PatternRow* row_of_library(const std::string& library) {
  static const std::vector<PatternRow> rows = pattern_rows();
  thread_local std::unordered_map<std::string, const PatternRow*> answers;
  const auto [answer, is_new] = answers.try_emplace(library);
  if (!is_new) return answer->second;
  const auto row =
      std::ranges::find_if(rows, [&](const PatternRow& any) { return any_glob_matches(any.libraries, library); });
  return answer->second = row == rows.end() ? nullptr : &*row;
}

}  // namespace

std::optional<bool> may_define(const std::string& library, std::string_view symbol) {
  const PatternRow* row = row_of_library(library);
  if (row == nullptr) return std::nullopt;
  return any_glob_matches(row->symbols, qualified_name(symbol).text);
}

bool is_interpreter_symbol(std::string_view symbol) {
  constexpr std::string_view of_programs[] = {"__bss_start", "__data_start", "_IO_stdin_used", "_edata",
                                              "_end",        "_start",       "data_start",     "main"};
  constexpr std::string_view ours[] = {"Py",  "_Py",   "PY_",    "GraalPy",   "_GraalPy",
                                       "HPy", "pypy_", "_pypy_", "_cffi_pypy"};
  constexpr std::string_view others[] = {"PyArray_", "PyUFunc_", "PyInit_"};  // NumPy's tables, and other modules.
  const auto begins_it = [&](std::string_view prefix) { return symbol.starts_with(prefix); };
  return (std::ranges::any_of(ours, begins_it) && std::ranges::none_of(others, begins_it)) ||
         contains(of_programs, symbol);
}

bool is_namespace_of_torch(std::string_view name) {
  constexpr std::string_view namespaces[] = {"at", "c10", "c10d", "caffe2", "torch"};
  return contains(namespaces, name);
}

}  // namespace truewheel
