// The second editor: the private patchelf, run on a plain file.
#pragma once

#include <memory>
#include <string>

#include "base/system/parallel.h"
#include "base/system/scratch.h"
#include "formats/elf/verifier.h"

namespace truewheel {

/// Makes all of `edit` but its stripping, and leaves the file at `path` as it is. patchelf holds that file twice, which
/// is taken from `memory`. The result has no name any more, and is still to be verified.
std::shared_ptr<const ByteSource> edit_with_patchelf(ElfImage image, const std::string& path, const ElfEdit& edit,
                                                     ScratchFolder& scratch, Budget& memory);

}  // namespace truewheel
