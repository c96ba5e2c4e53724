// The native editor: a pure function from a file's tables and an edit to a few overwrites and a tail.
//
// It never reads or moves code or data. When nothing grows, as when a need is dropped or a search path gets shorter,
// the tables are edited where they are. Otherwise the strings move to a new segment; see `new_segment.h`. The dynamic
// table joins them only when it has no spare entry, and its old bytes stay for code that reads them through `_DYNAMIC`.
#pragma once

#include "formats/elf/editor/patched_file.h"
#include "formats/elf/verifier.h"

namespace truewheel {

/// Makes all of `edit` but its stripping. Fails, with the cause, on a file that it cannot edit. The result is still to
/// be verified.
ElfPatch plan_elf_patch(ElfImage image, const ElfEdit& edit);

}  // namespace truewheel
