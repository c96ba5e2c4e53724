#include "formats/elf/elf_file.h"

#include <elf.h>

#include <bit>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/dynamic_symbols.h"
#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

constexpr size_t header_size_32 = 52;
constexpr size_t header_size_64 = 64;
constexpr uint64_t max_dynamic_entries = 65536;
constexpr uint64_t max_note_size = 1 << 20;

/// Fills in the header's fields and returns the number of program headers.
uint16_t read_header(const ByteSource& source, ElfFile& elf) {
  const std::string bytes = source.read(0, std::min<uint64_t>(source.size(), header_size_64));
  if (!has_elf_magic(bytes)) fail("not an ELF file");
  if (bytes.size() < header_size_32) fail("the ELF header is cut short");
  if ((bytes[EI_CLASS] != ELFCLASS32 && bytes[EI_CLASS] != ELFCLASS64) ||
      (bytes[EI_DATA] != ELFDATA2LSB && bytes[EI_DATA] != ELFDATA2MSB)) {
    fail("the ELF header has an unknown word size or byte order");
  }
  elf.identity = {.is_64 = bytes[EI_CLASS] == ELFCLASS64,
                  .big_endian = bytes[EI_DATA] == ELFDATA2MSB,
                  .os_abi = static_cast<uint8_t>(bytes[EI_OSABI])};
  const auto header =
      ElfReader(std::string_view(bytes).substr(EI_NIDENT), "the ELF header", elf.identity).header<FileHeader>();
  elf.type = static_cast<uint16_t>(header.e_type);
  elf.identity.machine = static_cast<uint16_t>(header.e_machine);
  elf.identity.flags = static_cast<uint32_t>(header.e_flags);
  elf.entry = header.e_entry;
  elf.program_headers_offset = header.e_phoff;
  elf.section_headers_offset = header.e_shoff;
  elf.section_count = static_cast<uint16_t>(header.e_shnum);
  elf.section_names_index = static_cast<uint16_t>(header.e_shstrndx);
  elf.size = source.size();
  elf.loadable = (elf.type == ET_DYN || elf.type == ET_EXEC) && architecture_of(elf.identity) != nullptr;
  if (elf.loadable && (header.e_phnum == 0 || header.e_phentsize != header_size<ProgramHeader>(elf.identity))) {
    fail("the ELF header describes {} program headers of {} bytes", header.e_phnum, header.e_phentsize);
  }
  return static_cast<uint16_t>(header.e_phnum);
}

void read_segments(const ByteSource& source, uint16_t count, ElfFile& elf) {
  constexpr std::string_view what = "the program header table";
  const std::string bytes =
      source.read(elf.program_headers_offset, count * header_size<ProgramHeader>(elf.identity), what);
  for (ElfReader table(bytes, what, elf.identity); table.remaining() > 0;) {
    const auto header = table.header<ProgramHeader>();
    elf.segments.push_back({static_cast<uint32_t>(header.p_type), static_cast<uint32_t>(header.p_flags),
                            header.p_offset, header.p_vaddr, header.p_filesz, header.p_memsz, header.p_align});
  }
}

void read_properties(std::string_view description, ElfFile& elf) {
  constexpr uint32_t x86_isa_needed = 0xc0008002;
  constexpr uint32_t x86_isa_used = 0xc0010002;
  const uint64_t padding = elf.identity.is_64 ? 8 : 4;
  for (ElfReader list(description, "a GNU property", elf.identity); list.remaining() >= 12;) {
    const uint32_t type = list.u32();
    const uint32_t size = list.u32();
    const std::string_view data = list.take(std::min<uint64_t>(round_up(size, padding), list.remaining()));
    if ((type != x86_isa_needed && type != x86_isa_used) || size != 4 || elf.identity.machine != EM_X86_64) continue;
    const uint32_t levels = ElfReader(data, "a GNU property", elf.identity).u32();
    (type == x86_isa_needed ? elf.x86_isa_level : elf.x86_isa_level_used) =
        std::max(1, static_cast<int>(std::bit_width(levels & 0xFU)));
  }
}

/// Notes are advice, and padding between them varies, so a malformed one ends the walk without an error.
void read_notes(const ByteSource& source, const Segment& segment, ElfFile& elf) {
  if (segment.file_size > max_note_size) return;
  const std::string bytes = source.read(segment.offset, segment.file_size, "a note segment");
  const uint64_t padding = segment.alignment == 8 ? 8 : 4;
  for (uint64_t at = 0; fits(at, 12, bytes.size());) {
    ElfReader note(std::string_view(bytes).substr(at), "a note", elf.identity);
    const uint64_t name_size = note.u32();
    const uint64_t description_size = note.u32();
    const uint32_t type = note.u32();
    const uint64_t description_at = round_up(at + 12 + name_size, padding);
    if (!fits(description_at, description_size, bytes.size())) return;
    const std::string_view description = std::string_view(bytes).substr(description_at, description_size);
    const std::string_view owner = note.take(name_size);
    if (owner == std::string_view("FDO\0", 4) && type == dlopen_note_type)
      read_dlopen_note(description, elf.dlopen_notes);
    if (owner == std::string_view("GNU\0", 4)) {
      if (type == NT_GNU_BUILD_ID) elf.build_id = description;
      if (type == NT_GNU_PROPERTY_TYPE_0) read_properties(description, elf);
    }
    at = round_up(description_at + description_size, padding);
  }
}

/// The loader finds the table by its address and reads up to DT_NULL.
void read_dynamic_entries(const ByteSource& source, const Segment& segment, ElfFile& elf) {
  constexpr std::string_view what = "the dynamic table";
  const uint64_t size = std::min(segment.file_size, max_dynamic_entries * 2 * word_size(elf.identity));
  const std::string bytes = read_mapped(source, elf, segment.address, size, what);
  for (ElfReader table(bytes, what, elf.identity);;) {
    const DynamicEntry entry{table.word(), table.word()};
    if (entry.tag == DT_NULL) return;
    elf.dynamic.push_back(entry);
  }
}

void read_dynamic_facts(const ByteSource& source, ElfFile& elf) {
  StringTable strings(source, elf);
  for (const DynamicEntry& entry : elf.dynamic) {
    if (entry.tag == DT_NEEDED) elf.needed.push_back(strings.copy(entry.value));
    if (entry.tag == DT_FILTER) elf.filtees.push_back(strings.copy(entry.value));
    if (entry.tag == DT_SONAME) elf.soname = strings.copy(entry.value);
    if (entry.tag == DT_RPATH) elf.rpath = strings.copy(entry.value);
    if (entry.tag == DT_RUNPATH) elf.runpath = strings.copy(entry.value);
  }
  read_dynamic_symbols(source, strings, elf);
}

void read_loaded_parts(const ByteSource& source, ElfFile& elf) {
  if (elf.segment(PT_LOAD) == nullptr) fail("there is no loadable segment");
  uint64_t note_bytes = 0;
  for (const Segment& segment : elf.segments) {
    if (segment.type == PT_LOAD && segment.file_size > 0 && !fits(segment.offset, segment.file_size, elf.size)) {
      fail("a loadable segment passes the end of the file");
    }
    if (segment.type != PT_NOTE && segment.type != PT_GNU_PROPERTY) continue;
    note_bytes += std::min(segment.file_size, max_note_size);
    if (note_bytes <= 16 * max_note_size) read_notes(source, segment, elf);
  }
  if (const Segment* segment = elf.segment(PT_INTERP)) {
    const std::string path =
        source.read(segment->offset, std::min<uint64_t>(segment->file_size, 4096), "the interpreter");
    elf.interpreter = path.substr(0, path.find('\0'));
  }
  if (const Segment* segment = elf.segment(PT_DYNAMIC)) {
    read_dynamic_entries(source, *segment, elf);
    read_dynamic_facts(source, elf);
  }
}

/// A separate debug file keeps the program headers of the file it describes, but none of its code.
bool is_debug_file(const ByteSource& source, const ElfFile& elf) {
  return std::ranges::any_of(sections_if_readable(source, elf), [](const Section& section) {
    return section.type == SHT_NOBITS && (section.name == ".text" || section.name == ".dynamic");
  });
}

}  // namespace

const Segment* ElfFile::segment(uint32_t segment_type) const {
  const auto found = std::ranges::find(segments, segment_type, &Segment::type);
  return found == segments.end() ? nullptr : &*found;
}

std::optional<uint64_t> ElfFile::dynamic_value(uint64_t tag) const {
  const auto found = std::ranges::find(dynamic.rbegin(), dynamic.rend(), tag, &DynamicEntry::tag);
  if (found == dynamic.rend()) return std::nullopt;
  return found->value;
}

bool ElfFile::has_flag(uint64_t flag) const {
  return (dynamic_value(DT_FLAGS_1).value_or(0) & flag) != 0;
}

const Segment* ElfFile::segment_holding(uint64_t address, uint64_t count) const {
  const auto found = std::ranges::find_if(segments, [&](const Segment& load) {
    return load.type == PT_LOAD && address >= load.address && fits(address - load.address, count, load.file_size);
  });
  return found == segments.end() ? nullptr : &*found;
}

bool ElfFile::is_library() const {
  return loadable && type == ET_DYN && !dynamic.empty() && !has_flag(DF_1_PIE);
}

bool ElfFile::is_program() const {
  return type == ET_EXEC || has_flag(DF_1_PIE) || (interpreter && !soname);
}

bool ElfFile::imports_symbol(std::string_view name) const {
  return std::ranges::find(imports, name, &Import::name) != imports.end();
}

const VersionNeed* ElfFile::version_of(const Import& import) const {
  const auto found = std::ranges::find(version_needs, import.version_index, &VersionNeed::index);
  return import.version_index < 2 || found == version_needs.end() ? nullptr : &*found;
}

std::vector<std::string> ElfFile::search_path() const {
  const std::string text = runpath.value_or(rpath.value_or(""));
  return text.empty() ? std::vector<std::string>() : split(text, ':');
}

std::optional<Libc> ElfFile::libc() const {
  if (interpreter) return has_text(*interpreter, "ld-musl-") ? Libc::musl : Libc::glibc;
  // musl answers to glibc's names too, so its own name decides wherever it stands.
  const auto is_musl = [](const std::string& name) {
    return name == "libc.so" || name.starts_with("libc.musl-") || libc_of_loader(name) == Libc::musl;
  };
  const auto is_glibc = [](const std::string& name) {
    constexpr std::string_view parts[] = {"libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2", "librt.so.1"};
    return contains(parts, name) || libc_of_loader(name) == Libc::glibc;
  };
  if (std::ranges::any_of(needed, is_musl)) return Libc::musl;
  if (std::ranges::any_of(needed, is_glibc)) return Libc::glibc;
  return std::nullopt;
}

bool is_extension_module(const ElfFile& elf, std::string_view path) {
  const std::string stem = stem_of(path);
  return std::ranges::any_of(elf.module_initialisers, [&](const std::string& function) {
    return function == "PyInit_" + stem || function == "PyModExport_" + stem || function == "init" + stem ||
           function == "_cffi_pypyinit_" + stem;
  });
}

bool has_elf_magic(std::string_view first_bytes) {
  return first_bytes.starts_with(ELFMAG);
}

std::optional<ElfIdentity> read_elf_identity(const ByteSource& source) {
  ElfFile elf;
  try {
    read_header(source, elf);
  } catch (const Error&) {
    if (!elf.loadable) return std::nullopt;
  }
  return elf.identity;
}

ElfFile read_elf(const ByteSource& source) {
  ElfFile elf;
  const uint16_t program_header_count = read_header(source, elf);
  if (!elf.loadable) return elf;
  ElfFile header_only = elf;
  header_only.loadable = false;
  try {
    read_segments(source, program_header_count, elf);
    read_loaded_parts(source, elf);
  } catch (const Error&) {
    if (!is_debug_file(source, elf)) throw;
    return header_only;
  }
  if (!elf.dynamic_value(DT_STRTAB) && is_debug_file(source, elf)) return header_only;
  return elf;
}

}  // namespace truewheel
