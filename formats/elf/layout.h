// Whether a file's segments can be mapped on every system, not only on this one: glibc 2.35 and later forgive
// misaligned segments, and a 4 KiB kernel forgives what a 64 KiB one does not.
#pragma once

#include <string>
#include <vector>

#include "formats/elf/elf_file.h"

namespace truewheel {

/// One sentence for each defect; empty for a sound file.
std::vector<std::string> layout_defects(const ElfFile& elf);

/// The largest page size with which every segment can be mapped.
uint64_t largest_page_size(const ElfFile& elf);

/// Since glibc 2.41, `dlopen` refuses such a library.
bool wants_executable_stack(const ElfFile& elf);

}  // namespace truewheel
