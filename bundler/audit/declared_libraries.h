// Matches `[[library]]` tables with members. A manifest may have thousands of tables and a wheel thousands of binaries,
// so each side is indexed once, and neither is gone through for each of the other.
#pragma once

#include <map>
#include <unordered_map>

#include "bundler/resolve/resolution.h"

namespace truewheel {

/// A wheel's ELF members. It points into the wheel.
class LibraryMembers {
 public:
  explicit LibraryMembers(const WheelContents& wheel);

  /// The member that meets a declaration: where truewheel.json says, else the declared place, else the first library
  /// of that name.
  const Member* member_for(const LibraryRule& rule, const std::string& lib_dir) const;
  /// Whether one installs to the same place as that member would.
  bool has_place_of(const std::string& member) const;

 private:
  const Member* named(const std::string& member) const;

  std::unordered_map<std::string, const Member*> by_place_;
  std::multimap<std::string, const Member*> by_file_name_;
};

/// Which declared libraries a file must be able to open: `needed-by` says so, or it calls `dlopen` and holds the name,
/// or it is a filter for it. It points into `rules`.
class OpenedLibraries {
 public:
  explicit OpenedLibraries(const std::vector<LibraryRule>& rules);

  /// In the manifest's order.
  std::vector<const LibraryRule*> opened_by(const Binary& binary) const;

 private:
  using Rules = std::vector<const LibraryRule*>;

  std::unordered_map<std::string, Rules> by_name_;  // Aliases too.
  std::unordered_map<std::string, Rules> by_opener_;
  std::unordered_map<std::string, Rules> by_opener_glob_;
};

/// Whether `binary` is the declared library at `member`, or one of its aliases.
bool is_copy_of(const Binary& binary, const LibraryRule& rule, const std::string& member);

}  // namespace truewheel
