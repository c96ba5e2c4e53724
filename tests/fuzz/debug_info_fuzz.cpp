// What is read of a binary or a debug file to split it: notes, links and the tables of DWARF.
// A file must describe the same build as itself.
#include "formats/elf/debug_info.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {

void fuzz(std::string_view input) {
  const MemorySource source(input);
  const std::optional<ElfFile> elf = unless_refused([&] { return read_elf(source); });
  if (!elf) return;
  const ElfImage image{source, *elf};
  const std::optional<DebugInfo> info = unless_refused([&] { return read_debug_info(image); });
  if (!info) return;
  if (!info->build_id.empty()) debug_file_name(info->build_id);
  const std::optional<bool> is_split = unless_refused([&] { return has_split_dwarf(image); });
  require(info->has_dwarf || !is_split.value_or(false), "only DWARF can be split");
  require(!unless_refused([&] { return describe_different_builds(image, image); }).value_or(false),
          "a file describes the same build as itself");
}

}  // namespace truewheel
