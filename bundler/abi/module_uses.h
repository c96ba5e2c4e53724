// What a wheel's Python files do with its extension modules. It tells a module that the package cannot do without from
// one that is optional, is opened by its path, or is there for some other interpreter.
#pragma once

#include <map>
#include <string>

#include "bundler/abi/modules.h"

namespace truewheel {

/// The last that applies is the answer.
enum class ModuleUse {
  unmentioned,
  maybe_opened,         // The code opens files by a path that it builds, as from `_C*.so`.
  mentioned,            // Its import may fail or be passed over, or its name is in a literal.
  imported,             // Some file cannot do without it.
  imported_by_package,  // An `__init__.py` does, or a module at the top.
  opened,               // A file that opens libraries by their paths has its name in a literal.
};

/// The sources are read at the first question. It refers to its arguments.
class ModuleUses {
 public:
  ModuleUses(const WheelContents& wheel, const MemberAccess& access, const std::vector<ExtensionModule>& modules)
      : wheel_(wheel), access_(access), modules_(modules) {}

  ModuleUse of(const ExtensionModule& module);

 private:
  void read_source(const std::string& member);
  void record(const ExtensionModule& module, ModuleUse use);

  const WheelContents& wheel_;
  const MemberAccess& access_;
  const std::vector<ExtensionModule>& modules_;
  bool is_read_ = false;
  bool opens_paths_ = false;
  std::map<const ExtensionModule*, ModuleUse> uses_;
};

}  // namespace truewheel
