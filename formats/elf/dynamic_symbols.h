#pragma once

#include "formats/elf/elf_tables.h"

namespace truewheel {

/// Fills in what the file imports and exports, its version records, and what its relocations ask of the loader.
void read_dynamic_symbols(const ByteSource& source, StringTable& strings, ElfFile& elf);

}  // namespace truewheel
