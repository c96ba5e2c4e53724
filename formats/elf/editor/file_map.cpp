#include "formats/elf/editor/file_map.h"

#include <elf.h>

#include <algorithm>
#include <bit>

#include "base/text/text.h"
#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

template <typename Header>
std::vector<Header> read_header_table(ElfImage image, Range range) {
  constexpr std::string_view what = "a table of headers";
  const std::string bytes = image.bytes.read(range.begin, range.size(), what);
  std::vector<Header> headers;
  for (ElfReader table(bytes, what, image.elf.identity); table.remaining() > 0;) {
    headers.push_back(table.header<Header>());
  }
  return headers;
}

MovableBlock mapped_block(const ElfFile& elf, uint64_t address, uint64_t size, std::string_view what) {
  const uint64_t offset = file_offset(elf, address, size, what);
  return {{offset, offset + size}, address};
}

bool may_move(const Section& section) {
  constexpr uint32_t types[] = {SHT_DYNSYM, SHT_HASH,        SHT_GNU_HASH,   SHT_RELA,      SHT_REL,
                                sht_relr,   SHT_GNU_verneed, SHT_GNU_verdef, SHT_GNU_versym};
  if ((section.flags & SHF_ALLOC) == 0) return false;
  return contains(types, section.type) || is_note_for_tools(section) || section.name == ".interp";
}

bool describes(const Section& section, uint32_t type, const MovableBlock& table) {
  return section.type == type && section.address == table.address && section.offset == table.range.begin;
}

/// A segment or a tag leads to one run of bytes, which may be several sections.
std::vector<MovableBlock> runs_with_one_pointer(const ElfFile& elf) {
  std::vector<MovableBlock> runs;
  const auto add = [&](uint64_t address, uint64_t size) {
    if (size > 0 && elf.segment_holding(address, size) != nullptr) runs.push_back(mapped_block(elf, address, size, ""));
  };
  for (const Segment& segment : elf.segments) {
    if (segment.type == PT_NOTE) add(segment.address, segment.file_size);
  }
  constexpr std::pair<uint64_t, uint64_t> tags[] = {{DT_RELA, DT_RELASZ}, {DT_REL, DT_RELSZ}, {DT_JMPREL, DT_PLTRELSZ}};
  for (const auto& [table, size] : tags) {
    if (const auto address = elf.dynamic_value(table)) add(*address, elf.dynamic_value(size).value_or(0));
  }
  return runs;
}

std::vector<MovableBlock> join_overlapping(std::vector<MovableBlock> blocks) {
  std::ranges::stable_sort(blocks, {}, [](const MovableBlock& block) { return block.range.begin; });
  std::vector<MovableBlock> joined;
  for (const MovableBlock& block : blocks) {
    if (joined.empty() || !overlap(joined.back().range, block.range)) joined.push_back(block);
    joined.back().range.end = std::max(joined.back().range.end, block.range.end);
    joined.back().belongs_in_front |= block.belongs_in_front;
    joined.back().alignment = std::max(joined.back().alignment, block.alignment);
  }
  return joined;
}

void map_sections(ElfImage image, FileMap& map) {
  const ElfFile& elf = image.elf;
  const std::vector<Section> sections = sections_if_readable(image.bytes, elf);
  const auto is_strings = [&](const Section& section) { return describes(section, SHT_STRTAB, map.strings); };
  if (std::ranges::none_of(sections, is_strings)) return;

  const uint64_t table_size = sections.size() * header_size<SectionHeader>(elf.identity);
  map.section_headers = {elf.section_headers_offset, elf.section_headers_offset + table_size};
  map.sections = read_header_table<SectionHeader>(image, map.section_headers);
  std::vector<MovableBlock> tables = runs_with_one_pointer(elf);
  for (size_t i = 1; i < sections.size(); ++i) {
    const Section& section = sections[i];
    if (section.type == SHT_NOBITS || section.size == 0 || section.offset >= elf.size) continue;
    if (is_strings(section) || describes(section, SHT_DYNAMIC, map.dynamic)) continue;
    const Range range{section.offset, section.offset + std::min(section.size, elf.size - section.offset)};
    if (may_move(section)) {
      constexpr uint64_t most_alignment = 4096;
      const uint64_t alignment = std::bit_floor(std::clamp<uint64_t>(map.sections[i].sh_addralign, 1, most_alignment));
      tables.push_back({range, section.address, alignment, section.type == SHT_NOTE || section.type == SHT_PROGBITS});
    } else {
      map.fixed.push_back(range);
    }
  }
  for (const MovableBlock& block : join_overlapping(std::move(tables))) {
    if (map.can_vacate(block.range)) {
      map.other_tables.push_back(block);
    } else {
      map.fixed.push_back(block.range);
    }
  }
}

}  // namespace

bool FileMap::can_vacate(Range range) const {
  if (!sections.empty()) return std::ranges::none_of(fixed, [&](Range part) { return overlap(part, range); });
  constexpr uint64_t most_padding = 7;
  uint64_t known = 0;
  for (const Range table : {program_headers, strings.range, dynamic.range}) {
    if (table.begin >= range.begin && table.end <= range.end) known += table.size();
  }
  return known > 0 && known + most_padding >= range.size();
}

FileMap map_file(ElfImage image) {
  const ElfFile& elf = image.elf;
  FileMap map;
  map.header = read_header_table<FileHeader>(image, {EI_NIDENT, EI_NIDENT + header_size<FileHeader>(elf.identity)})[0];
  const uint64_t table_size = elf.segments.size() * header_size<ProgramHeader>(elf.identity);
  map.program_headers = {elf.program_headers_offset, elf.program_headers_offset + table_size};
  map.segments = read_header_table<ProgramHeader>(image, map.program_headers);

  const Segment* dynamic = elf.segment(PT_DYNAMIC);
  const std::optional<uint64_t> strings = elf.dynamic_value(DT_STRTAB);
  if (dynamic == nullptr || !strings) return map;
  require_table_size(dynamic->file_size, "the dynamic table");
  map.dynamic = mapped_block(elf, dynamic->address, dynamic->file_size, "the dynamic table");
  map.dynamic.alignment = word_size(elf.identity);
  map.strings = mapped_block(elf, *strings, elf.dynamic_value(DT_STRSZ).value_or(0), "the string table");
  map_sections(image, map);
  return map;
}

}  // namespace truewheel
