#pragma once

#include <string>
#include <vector>

#include "base/bytes/changes.h"
#include "formats/elf/elf_edit.h"
#include "formats/elf/elf_file.h"

namespace truewheel {

/// One version of a file.
struct ElfImage {
  const ByteSource& bytes;
  const ElfFile& elf;
};

/// Trusts no editor: returns a sentence for each way in which `after` is not `before` with exactly `edit` made.
/// `changes` is their `changed_ranges`, which saves comparing again what is known to be the same.
std::vector<std::string> verify_edit(ElfImage before, ElfImage after, const ElfEdit& edit,
                                     const std::vector<Range>& changes);

/// How many bytes follow everything that the file's headers describe, unless they are all zero.
uint64_t trailing_data_size(ElfImage image);

}  // namespace truewheel
