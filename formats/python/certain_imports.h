// The imports that a Python file cannot do without: if one fails, so does importing the file.
//
//   try:                            if __package__:                 try:
//       from . import _core             from . import _core             from . import _fast
//   except ImportError:             else:                           except ImportError:
//       raise                           import _core                    _fast = None
//
// `_core` is certain in both, and `_fast` is not. Nor is an import in a function, in a loop, in only some of the
// branches that do not raise, or under a context manager that might swallow the failure.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace truewheel {

/// `except ModuleNotFoundError` catches only the first.
enum class ImportFailure { not_found, not_loaded };

/// Absolute names, for a file of `package`. It accepts any bytes.
std::set<std::string> certain_imports(std::string_view source, const std::string& package, ImportFailure failure);

}  // namespace truewheel
