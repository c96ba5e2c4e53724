// The functions of the library to be ordered, by the names that a profile may have for them.
//
// Addresses play no part, so the profile may be of another build or architecture. The first rule that finds anything
// decides:
//   1. The symbol, with all of its clones, because which clones there are depends on the build.
//   2. The demangled name with its parameters.
//   3. The name alone, which gives all overloads.
//   4. The name as stackcollapse-perf.pl cuts it.
//   5. A part of the name, if only one function has it: all but the template arguments, or, in an unnamed namespace,
//      the last word, which is all that debug information has.
//   6. For a name that may have lost its scopes, all functions with that last word.
//
// py-spy calls a lambda just `operator()` when it finds debug information, and that is not matched. A profile of a
// build after `strip --strip-debug` has the whole name.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_map>

#include "formats/elf/function_symbols.h"

namespace truewheel {

/// A name that fits more functions than this says too little about any of them.
constexpr size_t most_functions_of_a_name = 64;

struct SymbolGroup {
  std::vector<std::string> symbols;  // Sorted, and as a list for the linker needs them.
  uint64_t size = 0;
};

class LibraryFunctions {
 public:
  explicit LibraryFunctions(const std::vector<FunctionSymbol>& symbols);

  /// It has no symbols when the library has no such function.
  SymbolGroup find(std::string_view spelling, bool may_lack_scopes = false);

 private:
  using Symbols = std::vector<const FunctionSymbol*>;
  using Functions = std::vector<std::string_view>;  // Keys of `clones_`.
  using Index = std::unordered_map<std::string, Functions>;

  Functions find_demangled(std::string_view spelling, bool may_lack_scopes);
  void index_demangled_names();
  Symbols with_aliases(const FunctionSymbol& symbol) const;

  std::map<std::string_view, Symbols> clones_;
  std::unordered_map<uint64_t, Symbols> at_address_;
  bool is_indexed_ = false;
  Index by_signature_, by_name_, by_cut_name_, by_part_, by_last_word_;
};

}  // namespace truewheel
