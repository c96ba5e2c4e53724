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
  /// Whether some file imports a module of that name and cannot do without it.
  bool always_imports(const std::string& module);
  /// Whether it opens libraries by itself, as through `ctypes`.
  bool opens_libraries();
  /// Whether one file both opens libraries and has that text.
  bool may_open(std::string_view text);

 private:
  struct Source {
    std::string recorded;
    std::string text;
  };

  const std::vector<Source>& sources();

  const Installed& installed_;
  std::optional<std::vector<Source>> sources_;
};

}  // namespace truewheel
