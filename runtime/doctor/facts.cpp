#include "runtime/doctor/facts.h"

#include "base/system/environment.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/special_libraries.h"
#include "formats/python/torch_build.h"

namespace truewheel {
namespace {

/// glibc holds the text that it prints when it is run. Its symbol versions would not do: some releases add none.
std::string glibc_version(const DiskFile* libc) {
  constexpr std::string_view lead = "release version ";
  const std::string bytes = libc != nullptr ? read_file_if_present(libc->path).value_or("") : "";
  const size_t at = bytes.find(lead);
  if (at == std::string::npos) return "";
  const size_t start = at + lead.size();
  std::string version = bytes.substr(start, bytes.find_first_not_of("0123456789.", start) - start);
  if (version.ends_with('.')) version.pop_back();
  return version;
}

/// `libcuda.so.1` is a link to `libcuda.so.580.65.06`.
std::string driver_version(const DiskFile& driver) {
  constexpr std::string_view lead = "libcuda.so.";
  const std::string name = base_name(real_path(driver.path).value_or(""));
  return glob_matches("libcuda.so.[0-9][0-9]*.*", name) ? name.substr(lead.size()) : "";
}

std::optional<bool> uses_cxx11_abi(const ElfFile& library) {
  bool has_new = false;
  bool has_old = false;
  library.exports.for_each([&](const Export& symbol) {
    if (!symbol.name.starts_with("_ZN3c10")) return;
    has_new = has_new || has_text(symbol.name, "St7__cxx11");
    has_old = has_old || has_text(symbol.name, "RKSs") || symbol.name.ends_with("ESs");
  });
  return has_new || has_old ? std::optional(has_new) : std::nullopt;
}

}  // namespace

MachineFacts machine_facts(MachineLoader& loader) {
  const Target& target = loader.target();
  MachineFacts facts{.system = quoted_value(read_file_if_present("/etc/os-release").value_or(""), "PRETTY_NAME"),
                     .architecture = std::string(target.architecture->name),
                     .libc = std::string(libc_name(target.libc))};
  if (target.libc == Libc::glibc) facts.libc_version = glibc_version(loader.open("libc.so.6"));
  if (const DiskFile* driver = loader.open("libcuda.so.1")) {
    facts.has_nvidia_driver = true;
    facts.nvidia_driver = driver_version(*driver);
  }
  for (const char* name :
       {"LD_LIBRARY_PATH", "LD_PRELOAD", "GLIBC_TUNABLES", "PYTHONPATH", "CUDA_HOME", "CUDA_VISIBLE_DEVICES",
        "ROCM_PATH", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION", "HSA_XNACK"}) {
    if (const std::optional<std::string> value = environment_variable(name)) facts.variables.emplace_back(name, *value);
  }
  return facts;
}

std::optional<TorchFacts> torch_facts(const std::vector<Installed>& installed) {
  const Installed* torch = find_installed(installed, "torch");
  if (torch == nullptr) return std::nullopt;
  const TorchBuild build = parse_torch_build(read_file_if_present(torch->path_of("torch/version.py")).value_or(""));
  TorchFacts facts{.version = build.version, .cuda = build.cuda, .hip = build.hip};
  if (facts.version.empty()) facts.version = torch->distribution.version;
  if (const auto major = parse_unsigned(facts.cuda.substr(0, facts.cuda.find('.')))) {
    facts.cuda_major = static_cast<int>(*major);
  }
  for (const InstalledBinary& binary : torch->binaries) {
    if (!binary.elf) continue;
    if (base_name(binary.row.path) == "libc10.so") facts.cxx11_abi = uses_cxx11_abi(*binary.elf);
    for (const std::string& name : binary.elf->needed) {
      if (!facts.cuda_major) facts.cuda_major = cuda_major_of(name);
    }
  }
  return facts;
}

}  // namespace truewheel
