// The judge of both editors, and of strip. Its parts are in verifier/, and share no code that lays out a file.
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
/// `changes` must cover every offset at which they differ; code and data outside them are not read.
std::vector<std::string> verify_edit(ElfImage before, ElfImage after, const ElfEdit& edit,
                                     const std::vector<Range>& changes);

/// How many bytes follow everything that the file's headers describe. None if they are all zero, or are only what is
/// left of sections to which the ELF header no longer leads.
uint64_t trailing_data_size(ElfImage image);

}  // namespace truewheel
