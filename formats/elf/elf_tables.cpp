#include "formats/elf/elf_tables.h"

#include <elf.h>

#include "base/text/text.h"
#include "formats/elf/relocations.h"

namespace truewheel {
namespace {

constexpr size_t max_version_records = 32768;  // Version indexes have 15 bits.

/// One past the last symbol in a DT_GNU_HASH table; nothing when it hashes none.
std::optional<uint64_t> count_by_gnu_hash(const ByteSource& source, const ElfFile& elf, uint64_t address) {
  constexpr std::string_view what = "the GNU hash table";
  const std::string header_bytes = read_mapped(source, elf, address, 16, what);
  ElfReader header(header_bytes, what, elf.identity);
  const uint64_t bucket_count = header.u32();
  const uint64_t first_hashed = header.u32();
  const uint64_t buckets_at = address + 16 + header.u32() * word_size(elf.identity);

  const std::string bucket_bytes = read_mapped(source, elf, buckets_at, bucket_count * 4, what);
  uint64_t last = 0;
  for (ElfReader buckets(bucket_bytes, what, elf.identity); buckets.remaining() > 0;) {
    last = std::max<uint64_t>(last, buckets.u32());
  }
  if (last == 0 || last < first_hashed) return std::nullopt;
  for (const uint64_t chains_at = buckets_at + bucket_count * 4;; ++last) {
    require_table_size(last * symbol_size(elf.identity), "the symbol table");
    const std::string link = read_mapped(source, elf, chains_at + (last - first_hashed) * 4, 4, what);
    if ((ElfReader(link, what, elf.identity).u32() & 1U) != 0) return last + 1;
  }
}

/// A file that exports nothing has an empty hash table; its relocations still name every symbol it uses.
uint64_t count_by_relocations(const ByteSource& source, const ElfFile& elf) {
  uint64_t count = 0;
  for_each_relocation(source, elf, [&](const Relocation& each) { count = std::max(count, each.symbol + 1); });
  return count;
}

/// Walks version records of `size` bytes, each of which ends with the distance to the next.
void walk_records(const ByteSource& source, const ElfFile& elf, uint64_t address, uint64_t size, size_t& seen,
                  const std::function<void(ElfReader&, uint64_t)>& visit) {
  constexpr std::string_view what = "a version record";
  for (uint32_t next = 1; next != 0; address += next) {
    if (++seen > max_version_records) fail("there are over {} version records", max_version_records);
    const std::string bytes = read_mapped(source, elf, address, size, what);
    ElfReader record(bytes, what, elf.identity);
    visit(record, address);
    next = record.u32();
  }
}

}  // namespace

void require_table_size(uint64_t count, std::string_view what) {
  if (count > max_elf_table_size) fail("{} is over the limit of {} MiB", what, max_elf_table_size >> 20);
}

uint64_t file_offset(const ElfFile& elf, uint64_t address, uint64_t count, std::string_view what) {
  const Segment* segment = elf.segment_holding(address, count);
  if (segment == nullptr) fail("{} is not inside a loadable segment", what);
  return segment->offset + (address - segment->address);
}

std::string read_mapped(const ByteSource& source, const ElfFile& elf, uint64_t address, uint64_t count,
                        std::string_view what) {
  require_table_size(count, what);
  return source.read(file_offset(elf, address, count, what), count, what);
}

StringTable::StringTable(const ByteSource& source, const ElfFile& elf) {
  if (const auto address = elf.dynamic_value(DT_STRTAB)) {
    bytes_ = read_mapped(source, elf, *address, elf.dynamic_value(DT_STRSZ).value_or(0), "the string table");
  }
}

std::string_view StringTable::at(uint64_t offset) {
  const size_t end = offset < bytes_.size() ? bytes_.find('\0', offset) : std::string::npos;
  if (end == std::string::npos) fail("a name lies outside the string table");
  read_ += end - offset;
  require_table_size(read_ / 4, "the text of the symbol names");
  return std::string_view(bytes_).substr(offset, end - offset);
}

std::string StringTable::keep(std::string_view text) {
  kept_ += text.size() + sizeof(std::string);
  require_table_size(kept_, "the text of the imported names");
  return std::string(text);
}

uint64_t count_symbols(const ByteSource& source, const ElfFile& elf) {
  if (!elf.dynamic_value(DT_SYMTAB)) return 0;
  if (const auto address = elf.dynamic_value(DT_GNU_HASH)) {
    if (const auto count = count_by_gnu_hash(source, elf, *address)) return *count;
  }
  const auto address = elf.dynamic_value(DT_HASH);
  if (!address) return count_by_relocations(source, elf);
  const size_t entry_size = elf.identity.machine == EM_S390 ? 8 : 4;
  const std::string bytes = read_mapped(source, elf, *address + entry_size, entry_size, "the hash table");
  return std::min(ElfReader(bytes, "the hash table", elf.identity).integer(entry_size), max_elf_table_size);
}

Symbol read_symbol_fields(ElfReader& table, const ElfIdentity& identity) {
  Symbol symbol{};
  const auto read_extent = [&] {
    symbol.value = table.word();
    symbol.size = table.word();
  };
  if (!identity.is_64) read_extent();
  symbol.info = table.u8();
  symbol.other = table.u8();
  symbol.section = table.u16();
  if (identity.is_64) read_extent();
  return symbol;
}

void for_each_symbol(const ByteSource& source, const ElfFile& elf, StringTable& strings,
                     const std::function<void(const Symbol&)>& visit) {
  if (elf.symbol_count == 0) return;
  constexpr std::string_view what = "the symbol table";
  const std::string symbol_bytes =
      read_mapped(source, elf, *elf.dynamic_value(DT_SYMTAB), elf.symbol_count * symbol_size(elf.identity), what);
  const auto versions_at = elf.dynamic_value(DT_VERSYM);
  const std::string version_bytes =
      versions_at ? read_mapped(source, elf, *versions_at, elf.symbol_count * 2, "the symbol version table") : "";
  ElfReader versions(version_bytes, what, elf.identity);
  for (ElfReader table(symbol_bytes, what, elf.identity); table.remaining() > 0;) {
    const std::string_view name = strings.at(table.u32());
    Symbol symbol = read_symbol_fields(table, elf.identity);
    symbol.name = name;
    if (versions_at) symbol.version = versions.u16();
    visit(symbol);
  }
}

std::vector<VersionNeed> read_version_needs(const ByteSource& source, const ElfFile& elf, StringTable& strings) {
  std::vector<VersionNeed> needs;
  const auto first = elf.dynamic_value(DT_VERNEED);
  if (!first || elf.dynamic_value(DT_VERNEEDNUM) == 0) return needs;
  size_t seen = 0;
  walk_records(source, elf, *first, 16, seen, [&](ElfReader& file, uint64_t address) {
    file.skip(4);  // vn_version, vn_cnt
    const std::string_view library = strings.at(file.u32());
    walk_records(source, elf, address + file.u32(), 16, seen, [&](ElfReader& version, uint64_t) {
      const uint32_t hash = version.u32();
      const bool weak = (version.u16() & VER_FLG_WEAK) != 0;
      const auto index = static_cast<uint16_t>(version.u16() & 0x7FFFU);
      needs.push_back({strings.keep(library), strings.copy(version.u32()), weak, index, hash});
    });
  });
  return needs;
}

std::map<uint16_t, std::string> read_version_definitions(const ByteSource& source, const ElfFile& elf,
                                                         StringTable& strings) {
  std::map<uint16_t, std::string> names;
  const auto first = elf.dynamic_value(DT_VERDEF);
  if (!first) return names;
  size_t seen = 0;
  walk_records(source, elf, *first, 20, seen, [&](ElfReader& definition, uint64_t address) {
    definition.skip(2);  // vd_version
    const bool names_the_file = (definition.u16() & VER_FLG_BASE) != 0;
    const auto index = static_cast<uint16_t>(definition.u16() & 0x7FFFU);
    definition.skip(6);  // vd_cnt, vd_hash
    const std::string name = read_mapped(source, elf, address + definition.u32(), 4, "a version name");
    if (!names_the_file) names[index] = strings.copy(ElfReader(name, "a version name", elf.identity).u32());
  });
  return names;
}

std::vector<VersionName> version_names(const ByteSource& source, const ElfFile& elf) {
  std::vector<VersionName> names;
  size_t seen = 0;
  if (const auto first = elf.dynamic_value(DT_VERNEED); first && elf.dynamic_value(DT_VERNEEDNUM) != 0) {
    walk_records(source, elf, *first, 16, seen, [&](ElfReader& file, uint64_t address) {
      file.skip(4);  // vn_version, vn_cnt
      names.push_back({address + 4, file.u32(), true});
      walk_records(source, elf, address + file.u32(), 16, seen, [&](ElfReader& version, uint64_t at) {
        version.skip(8);  // vna_hash, vna_flags, vna_other
        names.push_back({at + 8, version.u32()});
      });
    });
  }
  if (const auto first = elf.dynamic_value(DT_VERDEF)) {
    walk_records(source, elf, *first, 20, seen, [&](ElfReader& definition, uint64_t address) {
      definition.skip(12);  // vd_version, vd_flags, vd_ndx, vd_cnt, vd_hash
      walk_records(source, elf, address + definition.u32(), 8, seen,
                   [&](ElfReader& name, uint64_t at) { names.push_back({at, name.u32()}); });
    });
  }
  return names;
}

bool is_note_for_tools(const Section& section) {
  constexpr std::string_view names[] = {".note.ABI-tag", ".note.package", ".note.dlopen", ".note.tag"};
  const std::string_view name = section.name;
  return section.type == SHT_NOTE &&
         (name.starts_with(".note.gnu.") || name.starts_with(".note.go.") || contains(names, name));
}

std::vector<Section> read_sections(const ByteSource& source, const ElfFile& elf) {
  constexpr std::string_view what = "the section header table";
  constexpr size_t longest_name = 256;
  std::vector<Section> sections;
  if (elf.section_headers_offset == 0 || elf.section_count == 0) return sections;
  const std::string bytes =
      source.read(elf.section_headers_offset, elf.section_count * header_size<SectionHeader>(elf.identity), what);
  std::vector<uint32_t> name_offsets;
  for (ElfReader table(bytes, what, elf.identity); table.remaining() > 0;) {
    const auto header = table.header<SectionHeader>();
    name_offsets.push_back(static_cast<uint32_t>(header.sh_name));
    sections.push_back(
        {"", static_cast<uint32_t>(header.sh_type), header.sh_flags, header.sh_addr, header.sh_offset, header.sh_size});
  }
  if (elf.section_names_index >= sections.size()) return sections;
  const Section& table = sections[elf.section_names_index];
  require_table_size(table.size, "the section name table");
  const std::string names = source.read(table.offset, table.size, "the section name table");
  for (size_t i = 0; i < sections.size(); ++i) {
    if (name_offsets[i] >= names.size()) continue;
    const std::string_view name = std::string_view(names).substr(name_offsets[i], longest_name);
    sections[i].name = name.substr(0, name.find('\0'));
  }
  return sections;
}

std::vector<Section> sections_if_readable(const ByteSource& source, const ElfFile& elf) {
  try {
    return read_sections(source, elf);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace truewheel
