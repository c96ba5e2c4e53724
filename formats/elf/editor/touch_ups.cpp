#include "formats/elf/editor/touch_ups.h"

#include <elf.h>

#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

/// Code that applies its own relocations reads the dynamic table through `_DYNAMIC`, whose address was fixed at link
/// time. patchelf fills that place with one letter when it moves the table; this puts the old table back there.
void restore_old_dynamic_table(ElfImage before, const File& file, const ElfFile& after) {
  const Segment* was = before.elf.segment(PT_DYNAMIC);
  const Segment* is = after.segment(PT_DYNAMIC);
  if (was == nullptr || is == nullptr || was->address == is->address) return;
  if (after.segment_holding(was->address, was->file_size) == nullptr) return;
  const uint64_t offset = file_offset(after, was->address, was->file_size, "the dynamic table");
  const std::string filler = file.read(offset, was->file_size);
  if (filler.find_first_not_of(filler[0]) != std::string::npos) return;
  file.write_at(offset, read_mapped(before.bytes, before.elf, was->address, was->file_size, "the dynamic table"));
}

void set_dynamic_value(const File& file, const ElfFile& elf, const DynamicEntry& entry, uint64_t value) {
  const uint64_t word = word_size(elf.identity);
  const auto index = static_cast<uint64_t>(&entry - elf.dynamic.data());
  file.write_at(file_offset(elf, elf.segment(PT_DYNAMIC)->address, word, "the dynamic table") + (2 * index + 1) * word,
                integer_bytes(value, word, elf.identity));
}

/// patchelf can set this flag, but not clear it.
void clear_nodeflib(const File& file, const ElfFile& after) {
  for (const DynamicEntry& entry : after.dynamic) {
    if (entry.tag == DT_FLAGS_1) set_dynamic_value(file, after, entry, entry.value & ~uint64_t{DF_1_NODEFLIB});
  }
}

void replace_section_text(const File& file, const ElfFile& after, const DataEdit& data) {
  const std::vector<Section> sections = read_sections(file, after);
  const auto section = std::ranges::find(sections, data.section, &Section::name);
  if (section != sections.end()) file.write_at(section->offset + data.offset, data.to);
}

/// patchelf moves `.relr.dyn` when it lies just behind the program headers, and leaves DT_RELR pointing at the old
/// place.
void follow_moved_relr_table(const File& file, const ElfFile& after) {
  const auto entry = std::ranges::find(after.dynamic, dt_relr, &DynamicEntry::tag);
  if (entry == after.dynamic.end()) return;
  const std::vector<Section> sections = read_sections(file, after);
  const auto table = std::ranges::find(sections, sht_relr, &Section::type);
  if (table == sections.end() || table->address == entry->value) return;
  set_dynamic_value(file, after, *entry, table->address);
}

/// patchelf lengthens the program header table in place, but not a segment that ends with it.
void cover_grown_program_headers(const File& file, const ElfFile& after) {
  const uint64_t size = header_size<ProgramHeader>(after.identity);
  const uint64_t table_end = after.program_headers_offset + after.segments.size() * size;
  for (const Segment& load : after.segments) {
    const bool holds_start = load.type == PT_LOAD && after.program_headers_offset - load.offset < load.file_size;
    if (!holds_start || load.offset + load.file_size >= table_end || load.file_size != load.memory_size) continue;
    const uint64_t offset = after.program_headers_offset + static_cast<uint64_t>(&load - after.segments.data()) * size;
    const std::string bytes = file.read(offset, size);
    auto header = ElfReader(bytes, "a program header", after.identity).header<ProgramHeader>();
    header.p_filesz = header.p_memsz = table_end - load.offset;
    file.write_at(offset, header_bytes(header, after.identity));
  }
}

}  // namespace

void touch_up(ElfImage before, const File& file, const ElfEdit& edit) {
  const ElfFile after = read_elf(file);
  restore_old_dynamic_table(before, file, after);
  follow_moved_relr_table(file, after);
  cover_grown_program_headers(file, after);
  if (edit.clear_nodeflib) clear_nodeflib(file, after);
  for (const DataEdit& data : edit.replace_data) replace_section_text(file, after, data);
}

}  // namespace truewheel
