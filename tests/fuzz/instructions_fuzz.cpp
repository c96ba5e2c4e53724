// The reader of instructions. The input is read as a file, and then as the bare code of an aarch64 library.
// The counts must not depend on where a piece of the stream ends.
#include <elf.h>

#include "formats/elf/instructions.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {
namespace {

InstructionUse use_of_code(const std::string& code) {
  const Segment all{.type = PT_LOAD, .flags = PF_X, .file_size = code.size()};
  return read_instruction_use(MemorySource(code), {.identity = {.machine = EM_AARCH64}, .segments = {all}});
}

}  // namespace

void fuzz(std::string_view input) {
  const MemorySource source(input);
  if (std::optional<ElfFile> elf = unless_refused([&] { return read_elf(source); }); elf && elf->loadable) {
    elf->identity.machine = EM_AARCH64;
    const InstructionUse use = read_instruction_use(source, *elf);
    require(use.lse + use.rcpc + use.sve <= input.size() / 4, "no word counts twice");
  }

  // The reader takes 128 KiB at a time, and zeros are neither code nor data.
  constexpr size_t piece_size = 128 << 10;
  const std::string code(input.substr(0, 4096));
  const std::string padding(piece_size - (code.size() / 8 * 4), '\0');
  require(use_of_code(code) == use_of_code(padding + code), "the counts do not depend on where a piece ends");
}

}  // namespace truewheel
