#include "bundler/audit/needs.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "formats/elf/symbol_versions.h"

namespace truewheel {
namespace {

/// The libraries that importing an extension module loads. A plugin that is opened later finds them there.
std::set<const Binary*> loaded_by_imports(const Resolution& resolution) {
  std::vector<const Binary*> pending;
  std::ranges::copy_if(resolution.binaries, std::back_inserter(pending), &Binary::is_extension_module);
  std::set<const Binary*> loaded(pending.begin(), pending.end());
  while (!pending.empty()) {
    const Binary* binary = pending.back();
    pending.pop_back();
    for (const Need& need : binary->needs) {
      if (need.binary != nullptr && need.reached && loaded.insert(need.binary).second) pending.push_back(need.binary);
    }
  }
  return loaded;
}

void audit_versions(const Binary& binary, const Need& need, const Target& target, Findings& findings) {
  for (const std::string& version : missing_versions(*binary.elf, need.name, *need.binary->elf, target.libc)) {
    findings.add(FindingCode::library_version, binary.member,
                 fmt::format("`{}` needs the symbol version `{}`, which `{}` lacks", binary.member, version,
                             need.binary->member),
                 {version});
  }
}

void audit_supplier(const Binary& binary, const Need& need, const std::set<const Binary*>& imported,
                    Findings& findings) {
  const auto report = [&](FindingCode code, const std::string& which) {
    findings.add(binary.optional ? FindingCode::optional_unmet : code, binary.member,
                 fmt::format("`{}` needs `{}`{}", binary.member, need.name, which), {need.name});
  };
  if (need.supplier == Supplier::missing) {
    report(FindingCode::library_missing, ", which nothing supplies");
  } else if (need.supplier == Supplier::driver) {
    report(FindingCode::library_missing, ", a driver library that is not excluded");
  } else if (need.supplier == Supplier::python) {
    report(binary.in_interpreter ? FindingCode::libpython_needed : FindingCode::libpython_program, "");
  } else if (!need.reached && (need.binary != nullptr || need.sibling != nullptr)) {
    const bool preloaded = !binary.elf->is_program() && !imported.contains(&binary) && imported.contains(need.binary);
    const std::string place = need.binary != nullptr ? need.binary->member : need.sibling->dir;
    const char* musl_remark =
        binary.search_path.is_void ? ": musl ignores a path that has any token but `$ORIGIN`" : "";
    report(preloaded ? FindingCode::needs_preload : FindingCode::library_unreachable,
           ", but no search path leads to `" + place + "`" + musl_remark);
  }
}

}  // namespace

void audit_needs(const Resolution& resolution, const Target& target, Findings& findings) {
  const std::set<const Binary*> imported = loaded_by_imports(resolution);
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (need.binary != nullptr) audit_versions(*binary, need, target, findings);
      audit_supplier(*binary, need, imported, findings);
    }
  }
}

}  // namespace truewheel
