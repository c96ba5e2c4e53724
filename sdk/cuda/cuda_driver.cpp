#include "sdk/cuda/cuda_driver.h"

#include <set>

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/link_stub.h"

namespace truewheel {
namespace {

constexpr std::string_view libcuda = "libcuda.so.1";

std::string chosen_driver_library(const std::string& soname, const std::string& chosen, SystemLibraries& system) {
  std::string path = absolute_path(chosen);
  if (is_folder(path)) {
    path = join_path(path, soname);
  } else if (soname != libcuda) {
    path = join_path(folder_of(path), soname);
  }
  const Probe probe = system.probe(path);
  if (probe.library == nullptr) {
    fail("the chosen driver library `{}` cannot be used: {}", path,
         probe.rejection.empty() ? "no such file" : probe.rejection);
  }
  if (probe.library->elf.soname != soname) fail("the chosen driver library `{}` is not `{}`", path, soname);
  return path;
}

/// The functions that a header of the driver declares or names: those that start with `prefix` and a capital.
std::vector<std::string> driver_functions(std::string_view header, std::string_view prefix) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  std::set<std::string> names;
  std::string_view previous;
  for (size_t start = header.find_first_of(letters); start != std::string_view::npos;) {
    const size_t end = header.find_first_not_of(letters, start);
    const std::string_view word = header.substr(start, end - start);
    if (word.size() > prefix.size() && word.starts_with(prefix) && letters.find(word[prefix.size()]) < 26) {
      names.emplace(word);
      // With per-thread default streams these macros paste a suffix on.
      if (previous == "__CUDA_API_PTDS") names.insert(fmt::format("{}_ptds", word));
      if (previous == "__CUDA_API_PTSZ") names.insert(fmt::format("{}_ptsz", word));
    }
    previous = word;
    start = header.find_first_of(letters, end);
  }
  return {names.begin(), names.end()};
}

}  // namespace

std::string driver_soname(std::string_view component) {
  if (component == "cuda_driver") return std::string(libcuda);
  return component == "nvml" ? "libnvidia-ml.so.1" : "";
}

std::optional<std::string> find_driver_library(const std::string& soname, const std::optional<std::string>& chosen,
                                               SystemLibraries& system) {
  if (chosen && lowercase(*chosen) == "stub") return std::nullopt;
  if (chosen) return chosen_driver_library(soname, *chosen, system);
  std::vector<std::string> folders = system.environment_folders();
  for (const std::string& folder : system.system_folders(soname)) folders.push_back(folder);
  // WSL, NVIDIA's container runtime, and NixOS.
  for (const char* folder : {"/usr/lib/wsl/lib", "/usr/local/nvidia/lib64", "/run/opengl-driver/lib"}) {
    folders.push_back(system.sysroot().folder() + folder);
  }
  for (const std::string& folder : folders) {
    std::string path = join_path(folder, soname);
    const SystemLibrary* library = system.probe(path).library;
    // Builder images often link a toolkit's stub into place. Its folder must not become a search path.
    if (library != nullptr && !has_text(library->path, "/stubs/")) return path;
  }
  return std::nullopt;
}

std::string driver_stub(const std::string& soname, const CudaInstall& install, const Architecture& architecture) {
  const bool is_cuda = soname == libcuda;
  const std::string& main_header = install.files.at(is_cuda ? "include/cuda.h" : "include/nvml.h").path;
  std::string text = read_file(main_header);
  if (is_cuda) {
    for (const std::string name : {"cudaProfiler.h", "cudaGL.h", "cudaEGL.h", "cudaVDPAU.h"}) {
      const auto listed = install.files.find("include/" + name);
      const bool is_listed = listed != install.files.end();
      text += read_named_file_if_present(is_listed ? listed->second.path : join_path(folder_of(main_header), name))
                  .value_or("");
    }
  }
  return link_stub(soname, driver_functions(text, is_cuda ? "cu" : "nvml"), architecture);
}

}  // namespace truewheel
