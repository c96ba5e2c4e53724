#include "bundler/resolve/violations.h"

#include <elf.h>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "bundler/policy/system_exports.h"
#include "bundler/resolve/system_imports.h"
#include "formats/elf/loader_features.h"

namespace truewheel {
namespace {

using Kind = Violation::Kind;

/// What the binary takes from the library, which the system supplies under `name`.
void check_symbols(const Policy& policy, const Binary& binary, const Need& need, const std::string& name,
                   std::vector<Violation>& found) {
  const ElfFile& elf = *binary.elf;
  for (const VersionNeed& version : elf.version_needs) {
    if (version.library != need.name || version.weak || policy.allows_version(version.version)) continue;
    const auto user = std::ranges::find(elf.imports, version.index, &Import::version_index);
    const std::string symbol = user == elf.imports.end() ? "" : user->name;
    found.push_back({Kind::version, name, symbol,
                     fmt::format("`{}` needs `{}{}{}` from {}", binary.label(), symbol, symbol.empty() ? "" : "@",
                                 version.version, name)});
    found.back().binary = &binary;
    found.back().version = version.version;
  }
  const auto barred = policy.barred_symbols.find(name);
  if (barred == policy.barred_symbols.end()) return;
  for (const Import& import : elf.imports) {
    if (import.weak || !barred->second.contains(import.name)) continue;
    found.push_back({Kind::barred_symbol, name, import.name,
                     fmt::format("`{}` uses `{}`, a black-listed symbol of {}", binary.label(), import.name, name)});
  }
}

void check_system_library(const Policy& policy, const Binary& binary, const Need& need, std::vector<Violation>& found) {
  const std::string name = base_name(need.name);
  if (!policy.allows_library(name)) {
    found.push_back(
        {Kind::library, name, "", fmt::format("`{}` needs `{}`, which such systems may lack", binary.label(), name)});
  }
  check_symbols(policy, binary, need, name, found);
}

/// A process has one library of each name. Once Python or another package has loaded the system's `libstdc++.so.6`, a
/// wheel's own copy of that name is not looked for, so the binary must do with the system's. A program starts afresh.
void check_own_copy(const Policy& policy, const Target& target, const Binary& binary, const Need& need,
                    std::vector<Violation>& found) {
  const bool is_renamed = need.binary != nullptr && !(need.reached && need.binary->is_member());
  const std::string name = is_renamed ? base_name(need.binary->member) : need.name;
  if (!binary.in_interpreter || !most_lenient_policy(target).allows_library(name)) return;
  const size_t before = found.size();
  check_symbols(policy, binary, need, name, found);
  for (Violation& violation : std::span(found).subspan(before)) {
    violation.message += "; a copy under that name is not used once the system's is loaded";
    violation.of_own_copy = true;
  }
}

void check_loader_features(const Policy& policy, const Binary& binary, std::vector<Violation>& found) {
  const bool is_musl = policy.libc == Libc::musl;
  if (binary.elf->libc().value_or(policy.libc) != policy.libc) {
    found.push_back(
        {Kind::library, "", "", fmt::format("`{}` is built for {}", binary.label(), libc_name(*binary.elf->libc()))});
  }
  if (needs_packed_relocations(*binary.elf) && !policy.promises_libc(is_musl ? "1_2" : "2_36")) {
    found.push_back({Kind::version, "", "",
                     fmt::format("`{}` has packed relocations (DT_RELR), which need {}", binary.label(),
                                 is_musl ? "musl 1.2.4" : "glibc 2.36")});
    found.back().binary = &binary;
    found.back().version = "GLIBC_ABI_DT_RELR";
  }
}

void check_musl_functions(const Policy& policy, const Resolution& resolution, std::vector<Violation>& found) {
  if (policy.libc != Libc::musl || policy.promises_libc("1_2")) return;
  for (const auto& [binary, symbol, release] : imports_after_musl(resolution, "1.1.24")) {
    found.push_back({Kind::version, "", std::string(symbol),
                     fmt::format("`{}` uses `{}`, which came with musl {}", binary->label(), symbol, release)});
  }
}

/// Where the system first had the name, if all of its versions are too new for the policy.
std::optional<SystemExport> too_new_export(const Policy& policy, const Target& target, std::string_view symbol) {
  std::optional<SystemExport> first;
  for (const SystemExport& place : system_exports(target, symbol)) {
    if (policy.allows_version(std::string(place.version))) return std::nullopt;
    if (!first || compare_naturally(place.version, first->version) < 0) first = place;
  }
  return first;
}

/// A linker records no version for a name that its own glibc lacks, or whose library was left off the command line.
void check_unversioned_imports(const Policy& policy, const Resolution& resolution, std::vector<Violation>& found) {
  if (policy.libc != Libc::glibc) return;
  const Target glibc{resolution.target.architecture, Libc::glibc};
  const auto is_too_new = [&](const Import& import) {
    return import.version_index <= VER_NDX_GLOBAL && too_new_export(policy, glibc, import.name);
  };
  for (const auto& [binary, import] : imports_left_to_system(resolution, is_too_new)) {
    const std::optional<SystemExport> first = too_new_export(policy, glibc, import->name);
    if (!first) continue;
    const std::string library(first->library);
    const bool is_linked = contains(binary->elf->needed, library);
    // Python has loaded these. Any other library that is not linked is no matter of the tag.
    if (!is_linked && library != "libc.so.6" && library != "libm.so.6" && library != "libpthread.so.0") continue;
    const auto barred = policy.barred_symbols.find(library);
    if (is_linked && barred != policy.barred_symbols.end() && barred->second.contains(import->name)) continue;
    found.push_back({Kind::version, library, import->name,
                     fmt::format("`{}` uses `{}` with no version, and {} has it only from `{}`", binary->label(),
                                 import->name, library, first->version)});
  }
}

/// These symbols exist only in Pythons built with options that the tags rule out (PEP 513).
void check_python_abi(const Binary& binary, std::vector<Violation>& found) {
  for (const Import& import : binary.elf->imports) {
    const bool fpe = import.name == "PyFPE_jbuf" || import.name == "PyFPE_dummy" || import.name == "PyFPE_counter";
    if (!fpe && !import.name.starts_with("PyUnicodeUCS2_")) continue;
    found.push_back({fpe ? Kind::pyfpe : Kind::ucs2, "", import.name,
                     fmt::format("`{}` uses `{}`, which only a Python built with {} has", binary.label(), import.name,
                                 fpe ? "`--with-fpectl`" : "narrow (UCS2) unicode")});
  }
}

}  // namespace

std::vector<Violation> violations_of(const Policy& policy, const Resolution& resolution, bool check_isa) {
  std::vector<Violation> found;
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (need.supplier == Supplier::system) check_system_library(policy, *binary, need, found);
      if (need.binary != nullptr || need.sibling != nullptr)
        check_own_copy(policy, resolution.target, *binary, need, found);
    }
    check_loader_features(policy, *binary, found);
    if (binary->is_extension_module()) check_python_abi(*binary, found);
    if (check_isa && binary->elf->x86_isa_level > 1 && !is_hwcaps_build(binary->member)) {
      found.push_back({Kind::isa_level, "", "",
                       fmt::format("`{}` needs x86-64-v{}, unsupported ISA extensions (see `--disable-isa-ext-check`)",
                                   binary->label(), binary->elf->x86_isa_level)});
    }
  }
  check_musl_functions(policy, resolution, found);
  check_unversioned_imports(policy, resolution, found);
  return found;
}

TagResult evaluate_tag(const PlatformTag& tag, const Resolution& resolution, bool check_isa) {
  const Target target{tag.architecture, tag.libc().value_or(Libc::glibc)};
  TagResult result{
      std::ranges::any_of(resolution.binaries, [&](const Binary* binary) { return target.runs(*binary->elf); }),
      policy_for_tag(tag)};
  if (result.policy) result.violations = violations_of(*result.policy, resolution, check_isa);
  return result;
}

const Policy* best_policy(const Target& target, const Resolution& resolution, bool check_isa) {
  // Policies only grow more lenient, so the first that fits can be found by halving.
  const std::vector<Policy>& policies = policies_for(*target.architecture, target.libc);
  const auto found = std::ranges::partition_point(
      policies, [&](const Policy& policy) { return !violations_of(policy, resolution, check_isa).empty(); });
  return found == policies.end() ? nullptr : &*found;
}

std::string violation_lines(const std::vector<Violation>& violations, size_t most) {
  std::string text;
  for (size_t i = 0; i < std::min(violations.size(), most); ++i) text += "  " + violations[i].message + "\n";
  if (violations.size() > most) text += fmt::format("  and {} more\n", violations.size() - most);
  return text;
}

std::string explain_violations(const std::vector<Violation>& violations, const Policy* best) {
  std::string text = violation_lines(violations, 40);
  if (std::ranges::any_of(violations, &Violation::of_own_copy)) {
    text += "To use a copy of your own, declare it as a `[[library]]` with `rename = true`.\n";
  }
  if (best == nullptr) return text + "These binaries earn no manylinux or musllinux tag.";
  return text + fmt::format("The best tag that these binaries earn is `{}`.", best->name);
}

}  // namespace truewheel
