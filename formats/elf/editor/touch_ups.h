#pragma once

#include "base/system/file.h"
#include "formats/elf/verifier.h"

namespace truewheel {

/// Corrects the things that patchelf is known to get wrong when it moves tables. The result is
/// verified afterwards like any other.
void touch_up(ElfImage before, const File& file, const ElfEdit& edit);

}  // namespace truewheel
