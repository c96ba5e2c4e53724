// Follows an import through Python sources as a fresh interpreter would, and lists the binaries that it opens.
#pragma once

#include "bundler/process/python_modules.h"

namespace truewheel {

struct ImportEvent {
  enum class Kind {
    opened,         // `file` is imported as a module, or opened as a library.
    may_share,      // The wheel's code may make symbols global, and nothing says which.
    cut_short,      // The last event of a run that stopped early.
    unread_import,  // The wheel's code imports `cause`, which was not found.
  };

  Kind kind;
  PackageFile file;
  std::string cause;       // The module that does it. Inside another distribution, the one that the wheel imported.
  bool is_global = false;  // The library's symbols may serve all that is opened later.
};

enum class RunLength {
  start,  // It stops after some dozens of the wheel's own files.
  whole_import,
  with_functions,  // Each function of the module then runs too.
};

/// What `import name` does.
std::vector<ImportEvent> run_import(PythonModules& modules, const std::string& name, RunLength length);

}  // namespace truewheel
