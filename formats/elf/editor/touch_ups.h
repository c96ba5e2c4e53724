#pragma once

#include "formats/elf/editor/hollow_elf.h"

namespace truewheel {

/// Corrects the things that patchelf is known to get wrong when it moves tables. The result is
/// verified afterwards like any other.
void touch_up(ElfImage before, const RefilledElf& file, const ElfEdit& edit);

}  // namespace truewheel
