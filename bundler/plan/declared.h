// Finds what a manifest declares: in the wheel, or else on the machine.
#pragma once

#include <deque>

#include "bundler/machine/system_libraries.h"
#include "bundler/policy/target.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

struct DeclaredFile {
  std::string member;
  std::string source;  // A real path.
  const FileRule* rule;
};

struct MissingLibrary {
  std::string name;
  std::string message;
};

struct Declared {
  /// The wheel's binaries, then the declared libraries and programs that will join them.
  std::vector<Binary> binaries;
  std::vector<DeclaredFile> files;
  std::vector<std::string> made_executable;
  std::vector<MissingLibrary> missing_libraries;
  Problems problems;
  std::vector<std::string> warnings;
  std::deque<ElfFile> storage;
};

/// Also notes in each `[[file]]` rule the members that meet it.
Declared find_declared(const WheelContents& wheel, const Target& target, const std::string& lib_dir, Manifest& manifest,
                       SystemLibraries& system);

/// "Searched:" and one place to a line.
std::string searched_lines(const std::vector<std::string>& places);

}  // namespace truewheel
