#include "formats/elf/layout.h"

#include <elf.h>

#include <bit>

#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

constexpr uint64_t smallest_page = 0x1000;

void check_loads(const ElfFile& elf, std::vector<std::string>& defects) {
  const Segment* previous = nullptr;
  for (const Segment& load : elf.segments) {
    if (load.type != PT_LOAD) continue;
    const auto defect = [&](std::string_view what) {
      defects.push_back(fmt::format("the segment at {:#x} {}", load.address, what));
    };
    const uint64_t alignment = std::max(load.alignment, smallest_page);
    if (!std::has_single_bit(alignment) || (load.address - load.offset) % alignment != 0) {
      defect(fmt::format("is misaligned: its file offset {:#x} differs from it modulo {:#x}", load.offset, alignment));
    }
    if (load.file_size > load.memory_size) defect("is larger in the file than in memory");
    if (previous != nullptr && !fits(previous->address, previous->memory_size, load.address)) {
      defect("overlaps or precedes the segment listed before it");
    }
    previous = &load;
  }
}

/// Some segments only point into the loaded ones; both of their positions must lead to the same bytes.
void check_pointing_segments(const ElfFile& elf, std::vector<std::string>& defects) {
  for (const auto& [type, name] : {std::pair{PT_PHDR, "the program header table"}, {PT_DYNAMIC, "the dynamic table"}}) {
    const Segment* segment = elf.segment(type);
    if (segment == nullptr) continue;
    const Segment* load = elf.segment_holding(segment->address, segment->file_size);
    const uint64_t offset = type == PT_PHDR ? elf.program_headers_offset : segment->offset;
    if (load == nullptr || load->offset + (segment->address - load->address) != offset) {
      defects.push_back(fmt::format("{} is not mapped at the address given for it", name));
    } else if (type == PT_DYNAMIC && (segment->flags & PF_W) != 0 && (load->flags & PF_W) == 0) {
      defects.emplace_back("the dynamic table, which the loader writes to, is in a read-only segment");
    }
  }
}

}  // namespace

std::vector<std::string> layout_defects(const ElfFile& elf) {
  std::vector<std::string> defects;
  check_loads(elf, defects);
  check_pointing_segments(elf, defects);
  return defects;
}

uint64_t largest_page_size(const ElfFile& elf) {
  uint64_t page = uint64_t{1} << 30;
  for (const Segment& load : elf.segments) {
    if (load.type == PT_LOAD) page = std::min(page, std::bit_floor(std::max(load.alignment, smallest_page)));
  }
  const Segment* previous = nullptr;
  for (const Segment& load : elf.segments) {
    if (load.type != PT_LOAD) continue;
    const auto shares_a_page = [&] {
      // A later mapping replaces the whole page. That is harmless only if it shows the same bytes with no fewer rights.
      return previous != nullptr && round_up(previous->address + previous->memory_size, page) > load.address &&
             (previous->address - previous->offset != load.address - load.offset ||
              previous->memory_size > previous->file_size || (previous->flags & ~load.flags) != 0);
    };
    while (page > 1 && ((load.address - load.offset) % page != 0 || shares_a_page())) page /= 2;
    previous = &load;
  }
  return page;
}

bool wants_executable_stack(const ElfFile& elf) {
  if (const Segment* stack = elf.segment(PT_GNU_STACK)) return (stack->flags & PF_X) != 0;
  // Without the header, the older ports assume that the file predates non-executable stacks.
  const uint16_t machine = elf.identity.machine;
  return machine == EM_X86_64 || machine == EM_386 || machine == EM_ARM || machine == EM_S390;
}

}  // namespace truewheel
