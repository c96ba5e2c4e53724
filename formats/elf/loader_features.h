// What a file asks of the dynamic loader itself. An old loader ignores a dynamic tag that it does not know, so a file
// that needs one is not refused there: it loads with its pointers unrelocated, and crashes.
#pragma once

#include <string>
#include <vector>

#include "formats/elf/elf_file.h"

namespace truewheel {

/// DT_RELR, which glibc applies from 2.36 and musl from 1.2.4. A static program applies its own.
bool needs_packed_relocations(const ElfFile& elf);

/// Why no release of that libc can load the file, each as the end of a sentence about it.
std::vector<std::string> reasons_no_loader_takes(const ElfFile& elf, Libc libc);

}  // namespace truewheel
