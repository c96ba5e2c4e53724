// The records that the editor and the stubs both write, besides those of `headers.h`.
#pragma once

#include <string>
#include <vector>

#include "formats/elf/elf_file.h"
#include "formats/elf/headers.h"

namespace truewheel {

/// The whole ELF header: `e_ident`, and then `fields`.
std::string file_header_bytes(const FileHeader& fields, const ElfIdentity& identity);

/// The entries, and the DT_NULL that ends them.
std::string dynamic_table_bytes(const std::vector<DynamicEntry>& entries, const ElfIdentity& identity);

}  // namespace truewheel
