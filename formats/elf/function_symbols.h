// The functions that a library, a program or its debug file has names for.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes/byte_source.h"

namespace truewheel {

struct FunctionSymbol {
  std::string name;  // Without a version.
  uint64_t address = 0;
  uint64_t size = 0;

  auto operator<=>(const FunctionSymbol&) const = default;
};

struct FunctionTable {
  std::vector<FunctionSymbol> functions;  // From `.symtab` and `.dynsym`, sorted and without repeats.
  bool is_complete = false;               // It has a `.symtab`, where the local functions are.
  std::string soname;
};

FunctionTable read_function_table(const ByteSource& source);

}  // namespace truewheel
