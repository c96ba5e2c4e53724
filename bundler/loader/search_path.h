// Which entries of a file's search path will lead somewhere on the user's machine.
//
// The kernel walks a path part by part, so `$ORIGIN/build/../lib` leads to `lib` only while `build` exists. That is so
// in a build tree, and not once the wheel is installed, unless the wheel has a file in `build`.
#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "bundler/contents/wheel_contents.h"

namespace truewheel {

struct SearchPath {
  std::vector<std::string> entries;    // All of them, in their portable spelling.
  std::vector<std::string> uncertain;  // Those that have `$LIB` or the like, or that pass through a missing folder.
  bool is_void = false;                // musl ignores the whole path.

  /// The entries that lead from the file to the same folder on every user's machine.
  std::vector<std::string> certain() const;
};

/// The folders that installing a wheel makes. pip makes none that is empty.
class InstalledFolders {
 public:
  /// With no wheel there are none.
  explicit InstalledFolders(const WheelContents* wheel) : wheel_(wheel) {}

  bool has(const std::string& folder);

 private:
  const WheelContents* wheel_;
  std::optional<std::unordered_set<std::string>> folders_;  // Few paths give cause to list them.
};

/// `member` is "" for a library that has no place in the wheel yet.
SearchPath read_search_path(const ElfFile& elf, Libc libc, const std::string& member, InstalledFolders& folders);

}  // namespace truewheel
