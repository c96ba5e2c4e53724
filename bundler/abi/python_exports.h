// Whether the Pythons that import a module have a name of the C API. `ci/abi_tables.py` makes the table.
//
// `PyUnicode_AsUnicode` left CPython in 3.12, and `PyDemo_Type` was never in it: a source file was left out of the
// link. A private name such as `_PyDemo_Call` may come with any patch release, so it is known to be absent only once
// removed.
#pragma once

#include "bundler/abi/interpreters.h"

namespace truewheel {

class PythonExports {
 public:
  PythonExports(const WheelContents& wheel, const Target& target);

  /// The Pythons that import the member, as "CPython 3.12", if all of them are known to lack the symbol.
  std::optional<std::string> lacking(const std::string& member, std::string_view symbol);

 private:
  const std::vector<const Interpreter*>& importers_of(const std::string& member);

  Target target_;
  std::vector<Interpreter> pythons_;  // Empty for an `abi3` wheel, which is held to more.
  std::map<std::string, std::vector<const Interpreter*>> importers_;
};

}  // namespace truewheel
