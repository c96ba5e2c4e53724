// The members that are named as extension modules, gathered by the import that would find them.
#pragma once

#include <string>
#include <vector>

#include "bundler/abi/interpreters.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

struct ModuleFile {
  std::string member;
  std::string suffix;              // From the first dot: `.abi3.so`.
  const Binary* binary = nullptr;  // Null when it was not read, or is not for the target.

  /// Whether the suffix is that of one release of one Python.
  bool is_for_one_python() const;
};

/// `pkg/ext.abi3.so` and `pkg/ext.cpython-313t-x86_64-linux-gnu.so` are the two files of the module `pkg.ext`.
struct ExtensionModule {
  std::string path;  // Where it is installed, without a suffix.
  std::string name;  // `ext`. For a file named `__init__` it is the folder's.
  std::vector<ModuleFile> files;

  /// `pkg.ext`. Empty outside site-packages.
  std::string full_name() const;
  /// The file that `python` opens, or null.
  const ModuleFile* file_for(const Interpreter& python, const Target& target) const;
  /// Whether the file makes this module for `python`. One that is no binary of the target is not judged.
  bool has_entry_point(const ModuleFile& file, const Interpreter& python) const;
  /// Whether it does so for some Python. If not, it is a library that carries a module's suffix, or was renamed.
  bool is_defined_by(const ModuleFile& file) const;
};

/// Those with a file among the resolution's binaries.
std::vector<ExtensionModule> extension_modules(const WheelContents& wheel, const Resolution& resolution);

/// The binary, and those of the wheel that loading it brings in.
std::vector<const Binary*> with_needs(const Binary& binary);

}  // namespace truewheel
