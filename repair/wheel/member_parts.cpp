// Each byte goes to the first part that claims it: GPU images, then sections, and data takes the rest. A range costs
// the download what lies between its ends in the compressed stream, and an end inside a block is placed in proportion:
//
//   content      0 ......... 60,000 ...... 80,000 ...... 100,000     blocks start at 0, 60,000 and 100,000
//   compressed   0 ......... 20,000 ...... 22,000 ......  24,000     so the first 80,000 bytes cost 22,000
//
// That can misplace up to one block, typically 15 to 35 kB, at each end of a part. The estimates were compared with
// what a member loses when the part is removed and zlib compresses it again. For the debug information and symbols of
// anuga 4.2.0, they are 5,000 kB against 5,052 kB. For torchvision 0.23.0, they are 144 kB against 147 kB for the
// symbols, and within 8% for each of the nine cubin targets.
#include "repair/wheel/member_parts.h"

#include <elf.h>

#include <algorithm>
#include <map>

#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

class PartDivision {
 public:
  PartDivision(const ZipEntry& entry, const std::vector<BlockStart>& blocks) : entry_(entry), blocks_(blocks) {}

  /// Gives a part those bytes of the range that are in the member and still free.
  void claim(uint64_t offset, uint64_t size, SizePart::Kind kind, const GpuTarget& target = {}) {
    if (offset >= entry_.size || size == 0) return;
    const uint64_t end = offset + std::min(size, entry_.size - offset);
    auto next = taken_.upper_bound(offset);
    if (next != taken_.begin() && std::prev(next)->second >= offset) --next;
    const uint64_t joint_start = next == taken_.end() ? offset : std::min(offset, next->first);
    uint64_t free_from = offset;
    for (; next != taken_.end() && next->first <= end; next = taken_.erase(next)) {
      give(free_from, next->first, kind, target);
      free_from = std::max(free_from, next->second);
    }
    give(free_from, end, kind, target);
    taken_.emplace(joint_start, std::max(end, free_from));
  }

  std::vector<SizePart> parts() const {
    std::vector<SizePart> parts;
    for (const auto& [key, part] : parts_) {
      parts.push_back(part);
      if (part.kind == SizePart::Kind::gpu) parts.back().target = key.second.name();
    }
    return parts;
  }

 private:
  void give(uint64_t start, uint64_t end, SizePart::Kind kind, const GpuTarget& target) {
    if (start >= end) return;
    SizePart& part = parts_[{kind, target}];
    part.kind = kind;
    part.size += end - start;
    part.packed_size += packed_offset(end) - packed_offset(start);
  }

  /// A member that is not deflated counts as one block.
  uint64_t packed_offset(uint64_t offset) const {
    if (offset == 0) return 0;
    if (offset == entry_.size) return entry_.compressed_size;
    if (blocks_.empty() && entry_.compressed_size == entry_.size) return offset;
    const auto next = std::ranges::upper_bound(blocks_, offset, {}, &BlockStart::offset);
    const BlockStart from = next == blocks_.begin() ? BlockStart{} : *(next - 1);
    const BlockStart to = next == blocks_.end() ? BlockStart{entry_.compressed_size * 8, entry_.size} : *next;
    const double share = static_cast<double>(offset - from.offset) / static_cast<double>(to.offset - from.offset);
    return (from.bit + static_cast<uint64_t>(share * static_cast<double>(to.bit - from.bit))) / 8;
  }

  const ZipEntry& entry_;
  const std::vector<BlockStart>& blocks_;
  std::map<uint64_t, uint64_t> taken_;  // From start to end; no two touch.
  std::map<std::pair<SizePart::Kind, GpuTarget>, SizePart> parts_;
};

/// What is loaded is never debug information or symbols, whatever its name: `strip` leaves it.
SizePart::Kind kind_of_section(const Section& section) {
  constexpr std::string_view debug_prefixes[] = {".debug",         ".zdebug",    ".rela.debug", ".rel.debug",
                                                 ".gnu_debugdata", ".gdb_index", ".stab"};
  if ((section.flags & SHF_EXECINSTR) != 0) return SizePart::Kind::code;
  if ((section.flags & SHF_ALLOC) != 0) return SizePart::Kind::data;
  if (std::ranges::any_of(debug_prefixes, [&](std::string_view prefix) { return section.name.starts_with(prefix); })) {
    return SizePart::Kind::debug;
  }
  const bool names_symbols =
      section.type == SHT_SYMTAB || section.type == SHT_SYMTAB_SHNDX || section.name == ".strtab";
  return names_symbols ? SizePart::Kind::symbols : SizePart::Kind::data;
}

void claim_elf_parts(const ByteSource& content, const ElfFile& elf, PartDivision& division) {
  const std::vector<Section> sections = sections_if_readable(content, elf);
  const auto is_code_left_out = [](const Section& section) {
    return section.type == SHT_NOBITS && (section.flags & SHF_EXECINSTR) != 0;
  };
  const bool is_separate_debug_file = !elf.loadable && std::ranges::any_of(sections, is_code_left_out);
  if (is_separate_debug_file) return division.claim(0, elf.size, SizePart::Kind::debug);

  for (const Section& section : sections) {
    const SizePart::Kind kind = kind_of_section(section);
    if (section.type != SHT_NOBITS && kind != SizePart::Kind::data) division.claim(section.offset, section.size, kind);
  }
  if (!sections.empty()) return;
  for (const Segment& segment : elf.segments) {
    if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0) continue;
    division.claim(segment.offset, segment.file_size, SizePart::Kind::code);
  }
}

}  // namespace

std::vector<SizePart> member_parts(const Member& member, const ByteSource& content, const ZipEntry& entry,
                                   const std::vector<BlockStart>& blocks) {
  PartDivision division(entry, blocks);
  if (member.gpu) {
    for (const GpuImage& image : member.gpu->images) {
      division.claim(image.offset, image.size, SizePart::Kind::gpu, image.target);
    }
  }
  if (member.elf) claim_elf_parts(content, *member.elf, division);
  division.claim(0, entry.size, SizePart::Kind::data);
  return division.parts();
}

}  // namespace truewheel
