// C++ symbol names, by the Itanium ABI: https://itanium-cxx-abi.github.io/cxx-abi/abi.html#mangling
//
// `_ZN3c104cuda5checkEiRKSs` is `c10::cuda::check(int, std::string const&)`. Its qualified name is `c10::cuda::check`,
// which all of its overloads share.
#pragma once

#include <string>
#include <string_view>

namespace truewheel {

struct QualifiedName {
  std::string text;       // It ends before the first template argument. A C symbol's is the symbol itself.
  bool is_whole = false;  // It names one function with its overloads, or one variable; not a template or an operator.

  /// Empty in the global namespace. A class there counts as one.
  std::string_view top_namespace() const;
};

bool is_mangled(std::string_view symbol);

/// It reads only the start of the symbol, so it is cheap enough for every export of a library.
QualifiedName qualified_name(std::string_view symbol);

/// The demangler's own text, or the symbol if it has none. A symbol can be made up to expand to gigabytes, so this is
/// for the user's own build, which the linker has demangled too.
std::string demangle_trusted(std::string_view symbol);

/// As it is written in source. Both ABIs of libstdc++'s `std::string` and `std::list` come out the same.
std::string readable_symbol(std::string_view symbol);

/// Whether it shows that it was compiled with `_GLIBCXX_USE_CXX11_ABI=1`.
bool has_new_string_abi(std::string_view symbol);

}  // namespace truewheel
