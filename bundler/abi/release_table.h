// In which release each name joined a stable ABI, and which releases of CPython export it.
// `ci/abi_tables.py` makes the tables, which are compiled in.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

/// A release of CPython or torch, with all its patch releases.
struct MinorRelease {
  int major = 0;
  int minor = 0;

  auto operator<=>(const MinorRelease&) const = default;
  std::string text() const { return std::to_string(major) + "." + std::to_string(minor); }
};

enum class StableAbi { cpython, torch };

/// Nothing for a name that is not in the ABI.
std::optional<MinorRelease> stable_since(StableAbi abi, std::string_view symbol);
/// The last release that the table knows.
MinorRelease newest_known(StableAbi abi);

struct ReleaseRange {
  MinorRelease first;
  MinorRelease last;
};

/// Some build of CPython has it in each of these, and none outside them. Nothing for a name that none has.
std::optional<ReleaseRange> releases_exporting(std::string_view symbol);
ReleaseRange releases_with_known_exports();

/// Whether some release of CPython comes with that top-level module.
bool is_standard_module(std::string_view name);

}  // namespace truewheel
