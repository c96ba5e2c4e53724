// The names that the libraries of a tag export: glibc, musl, libstdc++, libgcc, libatomic and zlib.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "bundler/policy/target.h"

namespace truewheel {

struct SystemExport {
  std::string_view library;  // As in DT_NEEDED. For musl itself, "libc.so".
  std::string_view version;  // Empty for none.
  bool is_default = true;    // An import with no version can take it.
};

/// Whether the library's names are known for the target. For musl, that holds for every name that it answers itself.
bool has_export_table(const Target& target, std::string_view library);

/// Whether the tables reach that symbol version, such as "GLIBC_2.38". If not, they cannot say what it lacks.
bool is_tabled_version(const Target& target, std::string_view version);

/// Each library that defines the symbol in some release, once for each version.
std::vector<SystemExport> system_exports(const Target& target, std::string_view symbol);

/// For a musl target: the release that brought the name, such as "1.2.3", if that is 1.2.0 or later.
std::optional<std::string_view> first_musl_with(const Target& target, std::string_view symbol);

}  // namespace truewheel
