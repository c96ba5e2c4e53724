#include "runtime/doctor/runtimes.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/special_libraries.h"

namespace truewheel {
namespace {

/// Also under the names that repairs give: `libgomp-a34b3233.so.1` and `libgomp.a34b3233.so.1`.
bool is_any_openmp_runtime(const std::string& name) {
  return is_openmp_runtime(name.substr(0, name.find_first_of("-.")) + ".so");
}

void audit_runtime(std::string_view kind, bool (*is_of_kind)(const std::string&),
                   const std::vector<const DiskFile*>& files, Findings& findings) {
  std::vector<std::string> labels;
  std::set<std::pair<std::string, uint64_t>> seen;  // A wheel has copies where a system has links.
  for (const DiskFile* file : files) {
    if (!is_of_kind(base_name(file->path))) continue;
    if (seen.emplace(folder_of(real_path(file->path).value_or(file->path)), file->elf->size).second)
      labels.push_back(file->label());
  }
  if (labels.size() < 2) return;
  findings.add(FindingCode::several_runtimes, "",
               fmt::format("there are {} {} runtimes:\n  {}", labels.size(), kind, join(labels, "\n  ")),
               {std::string(kind)});
}

}  // namespace

void audit_runtimes(const MachineLoader& loader, const InstalledSet& audited, Findings& findings) {
  std::vector<const DiskFile*> files;
  std::set<const DiskFile*> seen;
  for (const Load& load : loader.loads()) {
    for (const DiskFile* file : load.scope) {
      const bool counts = audited.contains(load.root->owner) || audited.contains(file->owner);
      // A process has one library of each name, so the machine's is no rival to an installed one.
      const bool is_namesake = file->owner == nullptr && !loader.installed_as(base_name(file->path)).empty();
      if (counts && !is_namesake && seen.insert(file).second) files.push_back(file);
    }
  }
  audit_runtime("OpenMP", is_any_openmp_runtime, files, findings);
  audit_runtime("CUDA", is_cuda_runtime, files, findings);
}

}  // namespace truewheel
