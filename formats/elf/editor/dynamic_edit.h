// What the dynamic table and its strings say after an edit, wherever they come to lie.
//
// Every old offset into the strings stays valid, since new names are appended. A linker lets one name be the tail of
// another, as the symbol `lib` may be of the path `/opt/lib`, so no string is overwritten. The one exception is a
// search path that is dropped and that nothing shares: it is erased, and the new path takes its place if it fits.
#pragma once

#include <string>
#include <vector>

#include "formats/elf/editor/patched_file.h"
#include "formats/elf/verifier.h"

namespace truewheel {

struct EditedDynamicTable {
  std::vector<DynamicEntry> entries;  // Without DT_NULL. Tables still have their old addresses and sizes here.
  std::string strings;                // All of DT_STRTAB.
  std::vector<Overwrite> in_place;    // To the old strings, and to the version records.
};

/// For a file that has a dynamic table.
EditedDynamicTable edit_dynamic_table(ElfImage image, const ElfEdit& edit);

}  // namespace truewheel
