// Platform tags (PEP 600, PEP 656) and what each lets a wheel take from the user's system.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/elf/architecture.h"

namespace truewheel {

struct PlatformTag {
  enum class Kind { plain_linux, manylinux, musllinux };

  Kind kind;
  std::string libc_version;                    // "2_28"; empty for plain `linux`.
  const Architecture* architecture = nullptr;  // Null when the tag stops short of one, as `--plat` may.

  /// The first Raspberry Pi and the Zero. Their files look like `armv7l`'s, and no manylinux tag serves them.
  bool is_armv6 = false;

  std::optional<Libc> libc() const;
};

/// Knows the old names (`manylinux2014`) too. Nothing for the tags of other systems and unknown architectures.
std::optional<PlatformTag> parse_platform_tag(std::string_view tag);

struct Policy {
  std::string name;  // With the architecture, like the aliases.
  std::vector<std::string> aliases;
  Libc libc = Libc::glibc;
  std::string libc_version;
  std::string loader;  // The file name of the dynamic loader.
  std::set<std::string> libraries;
  std::map<std::string, std::set<std::string>> versions;        // "GLIBC" to "GLIBC_2.17" and the rest.
  std::map<std::string, std::set<std::string>> barred_symbols;  // By library.

  /// Also true for the dynamic loader itself, and for the names that musl answers with itself.
  bool allows_library(const std::string& soname) const;
  bool allows_version(const std::string& version) const;
  /// Whether every system with the tag has that release of the libc, such as "2_36", or a later one.
  bool promises_libc(std::string_view version) const;
};

/// The most compatible first. Never empty for glibc.
const std::vector<Policy>& policies_for(const Architecture& architecture, Libc libc);

/// A tag that the table lacks, such as `manylinux_2_30`, gets the policy before it plus the versions of its own glibc.
/// Nothing for plain `linux` and for a tag older than every policy.
std::optional<Policy> policy_for_tag(const PlatformTag& tag);

/// musl holds all of these libraries in its loader, which never looks for a file with such a name, as `libm.so.6`.
bool is_reserved_by_musl(std::string_view name);

}  // namespace truewheel
