// The Pythons that may install a wheel, and the file names under which each looks for an extension module.
//
// CPython 3.12 on x86-64 with glibc answers `import ext` with the first of `ext.cpython-312-x86_64-linux-gnu.so`,
// `ext.abi3.so` and `ext.so`, and calls `PyInit_ext` in it. It sees no other file.
// Sources: PEPs 425, 3149, 793 and 803, and CPython's `Python/dynload_shlib.c`.
#pragma once

#include <string>
#include <vector>

#include "bundler/abi/release_table.h"
#include "bundler/policy/target.h"

namespace truewheel {

struct Interpreter {
  enum class Kind { cpython, pypy, graalpy };

  Kind kind = Kind::cpython;
  MinorRelease release;
  /// What its own suffix has before the architecture: `cpython-313t`, `pypy311-pp73`.
  std::string abi;
  bool is_in_open_range = false;  // Its tag also takes every later release, as `abi3` and `py3` do.
  bool has_abi_tag = true;        // Its tag's ABI is not `none`.

  bool is_free_threaded() const;
  /// "CPython 3.12", "free-threaded CPython 3.13".
  std::string label() const;
  /// Patterns, in the order in which it tries them.
  std::vector<std::string> suffixes(const Target& target) const;
  /// The functions that it may call to make the module `name`.
  std::vector<std::string> entry_points(const std::string& name) const;
};

/// Oldest first. An open range keeps to `Requires-Python`, and ends just past the releases that are known. For `py3` it
/// holds only the usual CPython. A tag of some other Python gives nothing.
std::vector<Interpreter> interpreters_of(const WheelContents& wheel);

/// The release in each of the wheel's `abi3` and `abi3t` tags, oldest first.
std::vector<MinorRelease> stable_abi_releases(const WheelName& name);

/// Whether some Python calls a function of that name to make a module.
bool is_entry_point(std::string_view symbol);

}  // namespace truewheel
