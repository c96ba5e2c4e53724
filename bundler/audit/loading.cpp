#include "bundler/audit/loading.h"

#include <elf.h>

#include "base/text/text.h"
#include "bundler/resolve/system_imports.h"
#include "formats/elf/loader_features.h"

namespace truewheel {
namespace {

/// The end of a sentence about the binary that has the need.
std::string hindrance_text(const Need& need) {
  if (need.hindrance == Hindrance::unloadable_file) {
    return fmt::format("needs `{}`, and the loader first finds `{}`, which is no library that it can load", need.name,
                       need.hindrance_member);
  }
  if (need.hindrance == Hindrance::reserved_name) {
    return fmt::format("needs `{}`, a name that musl answers with itself, so `{}` is never loaded. Rename the library",
                       need.name, need.hindrance_member);
  }
  return fmt::format(
      "needs the system's `{}`, but `-z nodefaultlib` (DF_1_NODEFLIB) keeps the loader from the system's folders. "
      "`truewheel repair` clears that flag",
      need.name);
}

std::vector<std::string> reasons_unloadable(const Binary& binary, Libc libc) {
  std::vector<std::string> reasons = reasons_no_loader_takes(*binary.elf, libc);
  if (libc == Libc::glibc && binary.is_extension_module() && binary.elf->has_flag(DF_1_NOOPEN)) {
    reasons.emplace_back("is linked with `-z nodlopen`, so Python cannot import it");
  }
  const bool is_static_program = binary.elf->is_program() && !binary.elf->interpreter;
  if (libc == Libc::musl && binary.elf->has_indirect_relocations && !is_static_program) {
    reasons.emplace_back(
        "has indirect functions (IFUNC), whose relocations musl's loader refuses. Build it without the attributes "
        "`ifunc` and `target_clones`");
  }
  for (const Need& need : binary.needs) {
    if (need.hindrance != Hindrance::none) reasons.push_back(hindrance_text(need));
  }
  return reasons;
}

}  // namespace

void audit_loading(const Resolution& resolution, Findings& findings) {
  for (const Binary* binary : resolution.binaries) {
    for (const std::string& reason : reasons_unloadable(*binary, resolution.target.libc)) {
      findings.add(binary->optional ? FindingCode::optional_unmet : FindingCode::unloadable, binary->member,
                   fmt::format("`{}` {}", binary->member, reason), {reason});
    }
  }
}

void audit_musl_release(const Resolution& resolution, Findings& findings) {
  if (resolution.target.libc != Libc::musl) return;
  // musl was first ported to LoongArch in 1.2.5.
  const std::string_view oldest_in_use = resolution.target.architecture->name == "loongarch64" ? "1.2.5" : "1.2.3";
  const auto report = [&](const Binary& binary, const std::string& what, std::string_view release) {
    if (compare_naturally(release, oldest_in_use) <= 0) return;
    findings.add(FindingCode::musl_release, binary.member,
                 fmt::format("`{}` needs musl {} for {}", binary.member, release, what), {what});
  };
  for (const Binary* binary : resolution.binaries) {
    if (needs_packed_relocations(*binary->elf)) report(*binary, "its packed relocations (DT_RELR)", "1.2.4");
  }
  for (const auto& [binary, symbol, release] : imports_after_musl(resolution, oldest_in_use)) {
    report(*binary, fmt::format("`{}`", symbol), release);
  }
}

}  // namespace truewheel
