// The names of a function that stay the same from one profiler, compiler or architecture to another.
//
//   _ZN2ns1fIlEEvT_.isra.0                            the symbol
//   void ns::f<long>(long) [clone .isra.0]            as c++filt and `perf script -v` print it
//   ns::f<long>                                       as perf and py-spy do
//
// A key is good only for comparing with another key.
#pragma once

#include <string>
#include <string_view>

namespace truewheel {

/// The function that the compiler made this symbol from: `f` for `f.isra.0`, `f.part.1.cold` and `f.llvm.123`.
std::string_view without_clone_suffix(std::string_view symbol);

/// Whether it is the rarely run part that was split from a function.
bool is_cold_part(std::string_view symbol);

struct NameKeys {
  std::string signature;  // The name and the parameters; "" when it has none written.
  std::string name;       // The scopes, the name and the template arguments, which overloads share.
  std::string whole;      // All of the text, for a name that was cut and whose brackets do not close.
};

NameKeys name_keys(std::string_view demangled);

/// From `NameKeys::name`. Types such as `va_list` and vectors differ between architectures.
std::string without_template_arguments(std::string_view name);

/// From `NameKeys::name`: what stackcollapse-perf.pl leaves of it, which is all that comes before its first `(`.
std::string cut_name_key(std::string_view name);

/// The part of a file's name that a version, a repair's hash, Python's tags and ` (deleted)` do not change: `libx` for
/// `/a/libx-1a2b3c4d.so.1.2`, and `_c` for `_c.cpython-312-x86_64-linux-gnu.so`.
std::string library_stem(std::string_view path);

}  // namespace truewheel
