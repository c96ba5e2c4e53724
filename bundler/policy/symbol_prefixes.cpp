#include "bundler/policy/symbol_prefixes.h"

#include <algorithm>
#include <vector>

#include "base/text/text.h"
#include "formats/elf/mangling.h"

namespace truewheel {
namespace {

struct LibraryFamily {
  std::vector<std::string> libraries;
  std::vector<std::string_view> prefixes;  // In lower case, after any leading underscores.
};

const std::vector<LibraryFamily>& library_families() {
  static const std::vector<LibraryFamily> families = {
      {{"libcuda[.-]*",  "libcudart[.-]*",    "libcublas*",     "libcudnn*",    "libcufft*",    "libcufile*",
        "libcupti[.-]*", "libcurand[.-]*",    "libcusolver*",   "libcusparse*", "libcutensor*", "libnccl[.-]*",
        "libnpp*",       "libnvJitLink[.-]*", "libnvjpeg[.-]*", "libnvrtc*",    "libnvshmem*",  "libnvToolsExt[.-]*",
        "libnvidia-*",   "libnvcuvid[.-]*"},
       {"cu", "nv", "nccl", "pnccl", "npp", "fftw", "xmma", "initializeinjection"}},
      {{"libamdhip64[.-]*", "libhip*", "libhsa-runtime64[.-]*", "librocblas[.-]*", "librocfft[.-]*", "librocrand[.-]*",
        "librocsolver[.-]*", "librocsparse[.-]*", "librocm_smi64[.-]*", "libroctx64[.-]*", "libroctracer64[.-]*",
        "librccl[.-]*", "libMIOpen[.-]*"},
       {"hip", "hsa", "roc", "amd", "rsmi", "nccl", "miopen", "tensile", "drm", "elf", "gelf", "numa", "gnu_"}},
      {{"libGL.so.1", "libX11.so.6", "libXext.so.6", "libXrender.so.1"}, {"gl", "x", "dpms", "keysym"}},
      {{"libICE.so.6", "libSM.so.6"}, {"ice", "sm"}},
      {{"libglib-2.0.so.0", "libgobject-2.0.so.0", "libgthread-2.0.so.0"}, {"g_", "glib_", "gobject_"}},
      {{"libexpat.so.1"}, {"xml"}},
      {{"libatomic.so.1"}, {"atomic_"}},
  };
  return families;
}

}  // namespace

std::optional<bool> may_define(const std::string& library, std::string_view symbol) {
  const auto& families = library_families();
  const auto family = std::ranges::find_if(
      families, [&](const LibraryFamily& any) { return any_glob_matches(any.libraries, library); });
  if (family == families.end()) return std::nullopt;
  std::string name = lowercase(qualified_name(symbol).text);
  name.erase(0, name.find_first_not_of('_'));
  return std::ranges::any_of(family->prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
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
