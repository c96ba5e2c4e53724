// The dynamic relocations. The loader looks a symbol up only for these, so an import that none of them names is idle.
#pragma once

#include <functional>

#include "formats/elf/elf_file.h"

namespace truewheel {

struct Relocation {
  enum class Kind {
    other,
    call,        // Through the PLT, which the loader may leave until the first call.
    static_tls,  // Initial-exec: a fixed distance from the thread pointer.
    indirect,    // IRELATIVE: the loader calls a function of the file to get the address.
  };

  uint64_t symbol;  // Its index; 0 for none.
  Kind kind;
};

/// Leaves out the relative ones that `DT_RELACOUNT` counts, which are most, and name no symbol.
void for_each_relocation(const ByteSource& source, const ElfFile& elf,
                         const std::function<void(const Relocation&)>& visit);

}  // namespace truewheel
