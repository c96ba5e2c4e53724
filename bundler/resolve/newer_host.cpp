#include "bundler/resolve/newer_host.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/policy/system_exports.h"

namespace truewheel {
namespace {

/// The part of the build machine that brought the violation, or "" if another machine would have brought it too.
std::string host_part_behind(const Violation& violation) {
  if (violation.binary == nullptr || violation.of_own_copy) return "";
  const std::string& version = violation.version;
  // Features of the loader come from flags: the project's for its own files, the distribution's for its libraries.
  if (version.starts_with("GLIBC_ABI_")) return violation.binary->is_member() ? "" : "glibc";
  if (glob_matches("GLIBC_[0-9]*", version)) return "glibc";
  if (version.starts_with("GLIBCXX_") || version.starts_with("CXXABI_")) return "libstdc++";
  return version.starts_with("GCC_") ? "libgcc" : "";
}

/// New names to which glibc's headers turn old calls, so that the source need not have them.
bool is_named_by_headers(const std::string& symbol) {
  return any_glob_matches(
      {"_*", "stat", "stat64", "[fl]stat", "[fl]stat64", "fstatat", "fstatat64", "mknod", "mknodat", "fcntl64"},
      symbol);
}

/// The functions that the policy's glibc has in no version. Linking against it does not supply those.
void add_absent_functions(const Policy& policy, const Target& target, const Violation& violation,
                          std::set<std::string>& absent) {
  const auto is_allowed = [&](const SystemExport& place) { return policy.allows_version(std::string(place.version)); };
  const ElfFile& elf = *violation.binary->elf;
  for (const VersionNeed& need : elf.version_needs) {
    if (need.version != violation.version) continue;
    for (const Import& import : elf.imports) {
      if (import.version_index != need.index || import.weak || is_named_by_headers(import.name)) continue;
      const std::vector<SystemExport> places = system_exports(target, import.name);
      if (!places.empty() && std::ranges::none_of(places, is_allowed)) absent.insert(import.name);
    }
  }
}

std::string first_few_quoted(const std::set<std::string>& names) {
  constexpr size_t most = 3;
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    if (shown.size() < most) shown.push_back(on_one_line(name));
  }
  return join_quoted(shown) + (names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

}  // namespace

std::string newer_host_advice(const Policy& policy, const Target& target, const std::vector<Violation>& violations) {
  if (policy.libc != Libc::glibc || violations.empty()) return "";
  std::set<std::string> parts;
  std::set<std::string> own;
  std::set<std::string> bundled;
  std::set<std::string> absent;
  for (const Violation& violation : violations) {
    const std::string part = host_part_behind(violation);
    if (part.empty()) return "";
    parts.insert(part);
    const Binary& binary = *violation.binary;
    if (binary.is_member()) {
      own.insert(binary.member);
      if (part == "glibc") add_absent_functions(policy, target, violation, absent);
    } else {
      bundled.insert(binary.source);
    }
  }

  const std::string glibc = "glibc " + replace_all(policy.libc_version, "_", ".");
  std::string text = fmt::format("Only the {} of the machine that built these files {} too new for `{}`.\n",
                                 join(parts, " and "), parts.size() == 1 ? "is" : "are", policy.name);
  if (!own.empty()) {
    text +=
        fmt::format("  Rebuild the wheel's own files against a sysroot with {}: {}\n", glibc, first_few_quoted(own));
  }
  if (!absent.empty()) {
    text += fmt::format("  Their source must then do without what {} lacks: {}\n", glibc, first_few_quoted(absent));
  }
  if (!bundled.empty()) {
    text += fmt::format("  Take the bundled libraries from a sysroot with {} (`--sysroot`): {}\n", glibc,
                        first_few_quoted(bundled));
  }
  if (parts.contains("libstdc++")) {
    text += "  libstdc++ comes with the compiler, not the sysroot: link it statically, or link against an older one.\n";
  }
  return text + "  Or build in a manylinux image. The manual's docs/guides/newer-host.md has the commands.\n";
}

}  // namespace truewheel
