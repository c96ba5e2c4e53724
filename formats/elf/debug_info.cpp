#include "formats/elf/debug_info.h"

#include <elf.h>

#include <algorithm>
#include <tuple>

#include "base/bytes/digest.h"
#include "base/bytes/extent.h"
#include "base/text/text.h"
#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

constexpr std::string_view gnu_note_owner("GNU\0", 4);

/// Rust loads its `.debug_gdb_scripts`, which therefore stays in a stripped file.
bool holds_dwarf(const Section& section) {
  return (section.name.starts_with(".debug_") || section.name.starts_with(".zdebug_")) && section.type != SHT_NOBITS &&
         (section.flags & SHF_ALLOC) == 0;
}

const Section* dwarf_section(const std::vector<Section>& sections, std::string_view name) {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found != sections.end() && holds_dwarf(*found) ? &*found : nullptr;
}

/// Links and notes are short, so more than this is never needed.
std::string start_of_section(ElfImage image, const Section& section) {
  constexpr uint64_t most = 4096;
  return image.bytes.read(section.offset, std::min(section.size, most), "a section");
}

std::string build_id_in_notes(std::string_view notes, const ElfIdentity& identity) {
  for (ElfReader reader(notes, "a note", identity); reader.remaining() >= 12;) {
    const uint64_t owner_size = round_up(reader.u32(), 4);
    const uint64_t size = reader.u32();
    const uint32_t type = reader.u32();
    if (!fits(owner_size, size, reader.remaining())) break;
    if (reader.take(owner_size) == gnu_note_owner && type == NT_GNU_BUILD_ID) return std::string(reader.take(size));
    reader.skip(std::min<uint64_t>(round_up(size, 4), reader.remaining()));
  }
  return "";
}

DebugLink parse_debug_link(std::string_view bytes, const ElfIdentity& identity) {
  const std::string_view name = bytes.substr(0, bytes.find('\0'));
  const uint64_t crc_at = round_up(name.size() + 1, 4);
  if (!fits(crc_at, 4, bytes.size())) return {std::string(name)};
  return {std::string(name), ElfReader(bytes.substr(crc_at), "the debug link", identity).u32()};
}

std::vector<std::tuple<std::string, uint64_t, uint64_t>> places_of_code(const std::vector<Section>& sections) {
  std::vector<std::tuple<std::string, uint64_t, uint64_t>> places;
  for (const Section& section : sections) {
    if ((section.flags & SHF_EXECINSTR) == 0 || section.size == 0) continue;
    places.emplace_back(section.name, section.address, section.size);
  }
  std::ranges::sort(places);
  return places;
}

std::string section_digest(ElfImage image, const Section& section) {
  return digest_of(ExtentSource({&image.bytes, section.offset, section.size}));
}

}  // namespace

DebugInfo read_debug_info(ElfImage image) {
  DebugInfo info;
  for (const Section& section : read_sections(image.bytes, image.elf)) {
    if (section.type == SHT_NOBITS) continue;
    info.has_dwarf = info.has_dwarf || holds_dwarf(section);
    info.has_symbols = info.has_symbols || section.type == SHT_SYMTAB;
    if (!fits(section.offset, section.size, image.bytes.size())) continue;
    if (section.type == SHT_NOTE && info.build_id.empty()) {
      info.build_id = build_id_in_notes(start_of_section(image, section), image.elf.identity);
    } else if (section.name == ".gnu_debuglink") {
      info.link = parse_debug_link(start_of_section(image, section), image.elf.identity);
    } else if (section.name == ".gnu_debugaltlink" || section.name == ".debug_sup") {
      // The second, of DWARF 5, has a version and a flag before the name.
      std::string name = start_of_section(image, section);
      name.erase(0, section.name == ".debug_sup" ? 3 : 0);
      info.shared_file = name.substr(0, name.find('\0'));
    }
  }
  return info;
}

bool has_split_dwarf(ElfImage image) {
  const std::vector<Section> sections = read_sections(image.bytes, image.elf);
  if (dwarf_section(sections, ".debug_addr") == nullptr) return false;
  const Section* strings = dwarf_section(sections, ".debug_str");
  // Where the names cannot be read, this table is the sign: both compilers add it for `-gsplit-dwarf`.
  if (strings == nullptr || (strings->flags & SHF_COMPRESSED) != 0) {
    return dwarf_section(sections, ".debug_gnu_pubnames") != nullptr;
  }
  constexpr std::string_view suffix(".dwo\0", 5);
  bool found = false;
  std::string window;
  image.bytes.stream(strings->offset, strings->size, [&](std::string_view piece) {
    window.erase(0, window.size() - std::min(window.size(), suffix.size()));
    window += piece;
    found = found || has_text(window, suffix);
  });
  return found;
}

bool describe_different_builds(ElfImage left, ElfImage right) {
  const std::vector<Section> lefts = read_sections(left.bytes, left.elf);
  const std::vector<Section> rights = read_sections(right.bytes, right.elf);
  if (places_of_code(lefts) != places_of_code(rights)) return true;
  // dwz and compression rewrite the DWARF of one build.
  if (read_debug_info(left).shared_file != read_debug_info(right).shared_file) return false;
  return std::ranges::any_of(std::initializer_list<const char*>{".debug_line", ".debug_str"}, [&](const char* name) {
    const Section* one = dwarf_section(lefts, name);
    const Section* other = dwarf_section(rights, name);
    return one != nullptr && other != nullptr && ((one->flags ^ other->flags) & SHF_COMPRESSED) == 0 &&
           section_digest(left, *one) != section_digest(right, *other);
  });
}

std::string debug_file_name(std::string_view build_id) {
  return fmt::format(".build-id/{}/{}.debug", to_hex(build_id.substr(0, 1)), to_hex(build_id.substr(1)));
}

std::string build_id_note(std::string_view build_id, const ElfIdentity& identity) {
  std::string note;
  for (const uint64_t field :
       std::initializer_list<uint64_t>{gnu_note_owner.size(), build_id.size(), NT_GNU_BUILD_ID}) {
    note += integer_bytes(field, 4, identity);
  }
  note.append(gnu_note_owner).append(build_id);
  note.resize(round_up(note.size(), 4));
  return note;
}

}  // namespace truewheel
