#include "formats/elf/editor/native_editor.h"

#include <elf.h>

#include <algorithm>

#include "base/text/text.h"
#include "formats/elf/editor/dynamic_edit.h"
#include "formats/elf/editor/new_segment.h"
#include "formats/elf/elf_tables.h"
#include "formats/elf/record_bytes.h"

namespace truewheel {
namespace {

bool points_at_movable_table(const DynamicEntry& entry) {
  constexpr uint64_t tags[] = {DT_HASH,   DT_GNU_HASH, DT_SYMTAB, DT_VERSYM, DT_VERNEED,
                               DT_VERDEF, DT_RELA,     DT_REL,    DT_JMPREL, dt_relr};
  return contains(tags, entry.tag);
}

class NativeEditor {
 public:
  NativeEditor(ElfImage image, const ElfEdit& edit)
      : image_(image),
        edit_(edit),
        map_(map_file(image)),
        header_(map_.header),
        segments_(map_.segments),
        sections_(map_.sections),
        dynamic_place_(map_.dynamic.range),
        patch_{.size = image.elf.size} {}

  ElfPatch plan() && {
    replace_data();
    const bool adds_stack_header = edit_.clear_executable_stack && image_.elf.segment(PT_GNU_STACK) == nullptr;
    if (edit_.changes_dynamic_table() || adds_stack_header) {
      if (image_.elf.dynamic.empty()) fail("it has no dynamic table");
      table_ = edit_dynamic_table(image_, edit_);
      std::ranges::move(table_.in_place, std::back_inserter(patch_.overwrites));
      const RoomWanted wanted{table_.strings.size(), dynamic_bytes().size(), adds_stack_header ? 1U : 0U};
      if (wanted.strings_size > map_.strings.range.size() || wanted.dynamic_size > dynamic_place_.size() ||
          adds_stack_header) {
        move_tables(lay_out_new_segment(image_.elf, map_, wanted));
      }
      write_dynamic_table();
    }
    if (adds_stack_header) segments_.push_back({.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W, .p_align = 16});
    if (edit_.clear_executable_stack) clear_executable_stack();
    write_headers();
    return std::move(patch_);
  }

 private:
  const ElfIdentity& identity() const { return image_.elf.identity; }

  void write(uint64_t offset, std::string bytes) { patch_.overwrites.push_back({offset, std::move(bytes)}); }
  /// A table that stayed beside its copy would make the download larger.
  void erase(Range range) { patch_.overwrites.push_back({.offset = range.begin, .zeros = range.size()}); }

  void replace_data() {
    if (edit_.replace_data.empty()) return;
    const std::vector<Section> sections = read_sections(image_.bytes, image_.elf);
    for (const DataEdit& data : edit_.replace_data) {
      const auto section = std::ranges::find(sections, data.section, &Section::name);
      if (section == sections.end() || !fits(section->offset, section->size, image_.elf.size) ||
          !fits(data.offset, data.to.size(), section->size)) {
        fail("it has no section `{}` that holds `{}`", data.section, data.from);
      }
      write(section->offset + data.offset, data.to);
    }
  }

  void clear_executable_stack() {
    for (ProgramHeader& segment : segments_) {
      if (segment.p_type == PT_GNU_STACK) segment.p_flags &= ~uint64_t{PF_X};
    }
  }

  void move_tables(NewSegment layout) {
    // They are read first, with their new version records, since the tail may take the place of an earlier one.
    std::vector<Overwrite> tail;
    for (const MovedBlock& table : layout.other_tables) {
      require_table_size(table.size, "a table behind the program headers");
      std::string& bytes = tail.emplace_back(Overwrite{table.offset, std::string(table.size, '\0')}).bytes;
      patch_.read_into(image_.bytes, table.from.range.begin, bytes.data(), bytes.size());
    }
    tail.push_back({layout.strings.offset, std::move(table_.strings)});

    segments_ = std::move(layout.segments);
    erase(layout.abandoned);
    follow_strings(layout.strings);
    follow_other_tables(layout.other_tables);
    if (layout.dynamic) follow_dynamic_table(*layout.dynamic);
    if (layout.program_headers) follow_program_headers(*layout.program_headers);
    header_.e_shoff = layout.section_headers_offset.value_or(header_.e_shoff);
    std::ranges::move(tail, std::back_inserter(patch_.overwrites));
    patch_.size = layout.file_size;
  }

  static void point_at(ProgramHeader& segment, const MovedBlock& moved, uint64_t distance = 0) {
    segment.p_offset = moved.offset + distance;
    segment.p_vaddr = segment.p_paddr = moved.address + distance;
  }

  void move_section(uint32_t type, const MovedBlock& moved) {
    for (size_t i = 0; i < sections_.size(); ++i) {
      if (map_.sections[i].sh_type != type || map_.sections[i].sh_offset != moved.from.range.begin) continue;
      sections_[i].sh_offset = moved.offset;
      sections_[i].sh_addr = moved.address;
      sections_[i].sh_size = moved.size;
    }
  }

  void follow_strings(const MovedBlock& moved) {
    erase(moved.from.range);
    move_section(SHT_STRTAB, moved);
    for (DynamicEntry& entry : table_.entries) {
      if (entry.tag == DT_STRTAB) entry.value = moved.address;
      if (entry.tag == DT_STRSZ) entry.value = moved.size;
    }
  }

  void follow_other_tables(const std::vector<MovedBlock>& tables) {
    const auto table_at = [&](uint64_t address) {
      return std::ranges::find_if(tables,
                                  [&](const MovedBlock& each) { return address - each.from.address < each.size; });
    };
    for (DynamicEntry& entry : table_.entries) {
      const auto table = points_at_movable_table(entry) ? table_at(entry.value) : tables.end();
      if (table != tables.end()) entry.value += table->address - table->from.address;
    }
    for (ProgramHeader& segment : segments_) {
      const bool may_follow =
          segment.p_type == PT_INTERP || segment.p_type == PT_NOTE || segment.p_type == PT_GNU_PROPERTY;
      const auto table = may_follow ? table_at(segment.p_vaddr) : tables.end();
      if (table != tables.end()) point_at(segment, *table, segment.p_vaddr - table->from.address);
    }
    for (size_t i = 0; i < sections_.size(); ++i) {
      const SectionHeader& old = map_.sections[i];
      const bool may_follow = (old.sh_flags & SHF_ALLOC) != 0 && old.sh_size > 0 && old.sh_type != SHT_STRTAB;
      const auto table = may_follow ? table_at(old.sh_addr) : tables.end();
      if (table == tables.end()) continue;
      const uint64_t distance = old.sh_addr - table->from.address;
      sections_[i].sh_offset = table->offset + distance;
      sections_[i].sh_addr = table->address + distance;
      if (old.sh_type == SHT_NOTE || old.sh_type == SHT_PROGBITS) continue;  // They are small, and code may read them.
      erase({table->from.range.begin + distance,
             table->from.range.begin + distance + std::min(old.sh_size, table->size - distance)});
    }
  }

  void follow_dynamic_table(const MovedBlock& moved) {
    dynamic_place_ = {moved.offset, moved.offset + moved.size};
    move_section(SHT_DYNAMIC, moved);
    for (ProgramHeader& segment : segments_) {
      if (segment.p_type != PT_DYNAMIC) continue;
      point_at(segment, moved);
      segment.p_filesz = segment.p_memsz = moved.size;
    }
  }

  void follow_program_headers(const MovedBlock& moved) {
    header_.e_phoff = moved.offset;
    for (ProgramHeader& segment : segments_) {
      if (segment.p_type == PT_PHDR) point_at(segment, moved);
    }
  }

  std::string dynamic_bytes() const { return dynamic_table_bytes(table_.entries, identity()); }

  void write_dynamic_table() {
    const std::string bytes = dynamic_bytes();
    patch_.overwrites.push_back({dynamic_place_.begin, bytes, dynamic_place_.size() - bytes.size()});
  }

  template <typename Header>
  std::string table_bytes(const std::vector<Header>& headers) const {
    std::string bytes;
    for (const Header& header : headers) bytes += header_bytes(header, identity());
    return bytes;
  }

  /// Only what differs is written, so that the compressed blocks around the others can be kept.
  template <typename Header>
  void write_if_changed(uint64_t offset, const std::vector<Header>& is, uint64_t old_offset,
                        const std::vector<Header>& was) {
    if (offset != old_offset || table_bytes(is) != table_bytes(was)) write(offset, table_bytes(is));
  }

  void write_headers() {
    header_.e_phnum = segments_.size();
    for (ProgramHeader& segment : segments_) {
      if (segment.p_type == PT_PHDR && segments_.size() != map_.segments.size()) {
        segment.p_filesz = segment.p_memsz = segments_.size() * header_size<ProgramHeader>(identity());
      }
    }
    write_if_changed<FileHeader>(EI_NIDENT, {header_}, EI_NIDENT, {map_.header});
    write_if_changed(header_.e_phoff, segments_, map_.header.e_phoff, map_.segments);
    write_if_changed(header_.e_shoff, sections_, map_.header.e_shoff, map_.sections);
  }

  ElfImage image_;
  const ElfEdit& edit_;
  const FileMap map_;

  // As they will be.
  FileHeader header_;
  std::vector<ProgramHeader> segments_;
  std::vector<SectionHeader> sections_;
  EditedDynamicTable table_;
  Range dynamic_place_;
  ElfPatch patch_;
};

}  // namespace

ElfPatch plan_elf_patch(ElfImage image, const ElfEdit& edit) {
  if (!image.elf.loadable) fail("it is not a file that can be loaded");
  return NativeEditor(image, edit).plan();
}

}  // namespace truewheel
