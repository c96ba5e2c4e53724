#include "runtime/doctor/binding_audit.h"

#include <algorithm>

#include "base/system/parallel.h"
#include "base/text/text.h"
#include "formats/elf/mangling.h"

namespace truewheel {
namespace {

struct LooseFile {
  const DiskFile* file;
  const Load* load;
  std::vector<const Import*> unbound;
};

bool has_known_scope(const Load& load) {
  return std::ranges::all_of(load.links, [](const Link& link) { return link.library != nullptr; }) &&
         std::ranges::all_of(load.scope, [](const DiskFile* file) { return file->elf->filtees.empty(); });
}

/// Each file of the audited distributions, with the first module that loads it.
std::vector<LooseFile> files_of_modules(const MachineLoader& loader, const InstalledSet& audited) {
  std::vector<LooseFile> files;
  std::set<const DiskFile*> seen;
  for (const Load& load : loader.loads()) {
    if (!load.root->is_module() || !has_known_scope(load)) continue;
    for (const DiskFile* file : load.scope) {
      if (audited.contains(file->owner) && seen.insert(file).second) files.push_back({file, &load});
    }
  }
  return files;
}

/// Such a one could have been opened for all to see.
bool is_exported_by_any(const std::string& symbol, const std::vector<Installed>& all) {
  return std::ranges::any_of(all, [&](const Installed& installed) {
    return std::ranges::any_of(installed.binaries, [&](const InstalledBinary& binary) {
      return binary.elf && binary.elf->is_library() && !binary.elf->exports.named(symbol).empty();
    });
  });
}

void find_unbound(LooseFile& loose, const Environment& environment) {
  const ElfFile& elf = *loose.file->elf;
  for (const Import& import : elf.imports) {
    if (!import.is_required() || loose.load->meets(elf, import, environment.loader.target().libc)) continue;
    if (!is_exported_by_any(import.name, environment.installed)) loose.unbound.push_back(&import);
  }
}

bool is_failed_or_unused(const DiskFile& file, const Findings& findings) {
  return std::ranges::any_of(findings.all(), [&](const Finding& finding) {
    return finding.member == file.recorded && (finding.is_error() || finding.code == FindingCode::module_unused);
  });
}

void report_unbound(const LooseFile& loose, Findings& findings) {
  const std::string& member = loose.file->recorded;
  for (const Import* import : loose.unbound) {
    const std::string symbol = readable_symbol(import->name);
    const bool is_of_python = symbol.starts_with("Py") || symbol.starts_with("_Py");
    Finding& finding = findings.add(
        FindingCode::symbol_missing, member,
        fmt::format("`{}` uses `{}`, which {}", member, symbol,
                    is_of_python ? "this Python lacks" : "none of the libraries that it gets on this machine has"),
        {symbol});
    finding.remedy = is_of_python ? "Install the distribution again, with the environment's own Python."
                                  : "`truewheel lddtree` shows those libraries. One is older than it was built for.";
    finding.cause = finding.remedy;
  }
}

}  // namespace

void audit_bindings(const Environment& environment, const InstalledSet& audited, Essentials& essentials,
                    Diagnosis& diagnosis) {
  if (environment.loader.interpreter() == nullptr) return;
  std::vector<LooseFile> files = files_of_modules(environment.loader, audited);
  parallel_for(files.size(), [&](size_t i) { find_unbound(files[i], environment); });
  for (const LooseFile& loose : files) {
    const DiskFile& module = *loose.load->root;
    if (loose.unbound.empty() || is_failed_or_unused(*loose.file, diagnosis[loose.file->owner])) continue;
    if (essentials.code_of(*module.owner).mentions("RTLD_") || !essentials.is_essential(module)) continue;
    report_unbound(loose, diagnosis[loose.file->owner]);
  }
}

}  // namespace truewheel
