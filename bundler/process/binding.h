// Binds every import as the loader would, and lists those that find no definition.
//
// The loader looks in the interpreter, and then in the root that is being opened and all that it needs. It does not
// look in libraries that other modules have loaded. So a helper that uses `f` without needing `libf.so` loads for a
// module that needs both, and fails for one that needs the helper alone.
//
// A library that is not read meets the imports whose version record names it, and those with its own prefix.
#pragma once

#include "bundler/process/load_graph.h"

namespace truewheel {

struct UnboundImport {
  const LoadNode* user;
  const Import* import;
  const LoadNode* root;  // Whose loading it fails.
  std::string python;    // For a name with Python's prefix: the Python that lacks it, as "CPython 3.12".
};

/// Weak imports may stay unbound, and the imports of siblings are their own affair. Those of one root are together.
std::vector<UnboundImport> unbound_imports(const WheelContents& wheel, const LoadGraph& graph);

/// The version that the loader asks for; null when it takes any.
const VersionNeed* version_asked(const ElfFile& user, const Import& import, Libc libc);

/// Whether `library`, in the scope, would meet that import of `user`.
bool meets_import(const ElfFile& library, const ElfFile& user, const Import& import, Libc libc);

}  // namespace truewheel
