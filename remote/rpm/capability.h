// RPM's versions, and the things that packages provide and require.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

/// `[epoch:]version[-release]`.
struct RpmVersion {
  uint64_t epoch = 0;
  std::string version;
  std::string release;  // When empty, any release matches.

  std::string text() const;
};

RpmVersion parse_rpm_version(std::string_view text);

/// RPM's order: runs of digits or letters in turn, `~` before everything, `^` just after the end. Negative, zero or
/// positive.
int compare_rpm_versions(const RpmVersion& left, const RpmVersion& right);

/// A name with a range of versions: a package name, a path, or a soname such as `libz.so.1()(64bit)`.
struct Capability {
  std::string name;
  /// Any of `<`, `=` and `>`; empty for every version.
  std::string relation;
  RpmVersion version;

  std::string text() const;
};

/// Whether the two have one name and their ranges share a version.
bool overlaps(const Capability& provided, const Capability& required);

/// A boolean dependency such as `(python3 >= 3.6 with python3 < 4)`, or one capability.
struct Dependency {
  /// `and`, `or`, `with`, `without`, `if` or `unless`; empty for one capability. `else` gives a third operand.
  std::string operation;
  std::vector<Dependency> operands;
  Capability capability;
};

/// Parses text that starts with `(`.
Dependency parse_boolean_dependency(std::string_view text);

}  // namespace truewheel
