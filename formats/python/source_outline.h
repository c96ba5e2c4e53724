// What a Python file does that brings binaries into the process, in order. No Python runs, so every branch counts,
// but for `if TYPE_CHECKING`, `if __name__ == "__main__"`, and those for Windows or macOS.
//
//   import torch                    import `torch`
//   def load(name):
//       ctypes.CDLL(name)               (in `load`) open
//   load("libops.so")               text `libops.so`, call `load`
//   from . import _ext              import `.`, import `._ext`
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

struct SourceStep {
  enum class Kind {
    import,       // `value` has a leading dot for each level of a relative import. It may name no module at all.
    text,         // A literal that may name a library. Only a file that opens libraries has these.
    call,         // Of a function or class of this file; outside functions, of any.
    open,         // A call of `value`, which is `CDLL`, `dlopen` or a name such as `load_library`.
    open_global,  // The same, in a mode that may share the library's symbols (RTLD_GLOBAL).
    set_flags,    // `sys.setdlopenflags`, unless only an environment variable turns it on.
  };

  Kind kind;
  std::string value;

  bool operator==(const SourceStep&) const = default;
};

struct SourceFunction {
  std::string name;  // Methods that share a name are one function. `__init__` and `__enter__` have their class's.
  std::vector<SourceStep> steps;
};

struct SourceOutline {
  std::vector<SourceStep> on_import;
  std::vector<SourceFunction> functions;  // In the file's order.
  bool opens_libraries = false;
};

/// It accepts any bytes.
SourceOutline outline_of(std::string_view source);

}  // namespace truewheel
