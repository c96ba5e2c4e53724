// What a distribution's Python files say about its binaries. They are searched, and never run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/environment/installed.h"

namespace truewheel {

/// Reads the files when it is first asked. Tests are left out. Not for several threads.
class PythonCode {
 public:
  explicit PythonCode(const Installed& installed) : installed_(installed) {}

  bool mentions(std::string_view text);
  /// Whether some file imports a module of that name outside any function, `try` or `if`.
  bool always_imports(std::string_view module);
  /// Whether it opens libraries by itself, as through `ctypes`.
  bool opens_libraries();

 private:
  const std::vector<std::string>& texts();

  const Installed& installed_;
  std::optional<std::vector<std::string>> texts_;
};

}  // namespace truewheel
