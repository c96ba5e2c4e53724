// Readers for the tables that an ELF file's headers point to.
#pragma once

#include <functional>
#include <map>

#include "formats/elf/elf_file.h"
#include "formats/elf/headers.h"

namespace truewheel {

/// No table is read past this size. libtorch's largest, its symbol names, has under 10 MB.
constexpr uint64_t max_elf_table_size = 256 << 20;

constexpr uint64_t dt_relr = 36;  // Older <elf.h> lack these.
constexpr uint64_t dt_relr_size = 35;
constexpr uint64_t dt_used = 0x7ffffffe;
constexpr uint32_t sht_relr = 19;

inline uint64_t symbol_size(const ElfIdentity& identity) {
  return identity.is_64 ? 24 : 16;
}

inline uint64_t round_up(uint64_t value, uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

void require_table_size(uint64_t count, std::string_view what);

/// Where the `count` bytes that are loaded at `address` lie in the file. Fails when no segment holds them.
uint64_t file_offset(const ElfFile& elf, uint64_t address, uint64_t count, std::string_view what);

/// The bytes that are loaded at `address`.
std::string read_mapped(const ByteSource& source, const ElfFile& elf, uint64_t address, uint64_t count,
                        std::string_view what);

/// DT_STRTAB. Entries may share one long string, so what is read and kept from it is rationed.
class StringTable {
 public:
  StringTable(const ByteSource& source, const ElfFile& elf);
  std::string_view at(uint64_t offset);
  std::string keep(std::string_view text);
  std::string copy(uint64_t offset) { return keep(at(offset)); }

 private:
  std::string bytes_;
  uint64_t read_ = 0;
  uint64_t kept_ = 0;
};

struct Symbol {
  std::string_view name;
  uint64_t value;
  uint64_t size;
  uint16_t section;
  uint16_t version;
  uint8_t info;
  uint8_t other;
};

/// The rest of a symbol's record, after the offset of its name.
Symbol read_symbol_fields(ElfReader& table, const ElfIdentity& identity);
/// No header holds this number; it follows from the hash table.
uint64_t count_symbols(const ByteSource& source, const ElfFile& elf);
void for_each_symbol(const ByteSource& source, const ElfFile& elf, StringTable& strings,
                     const std::function<void(const Symbol&)>& visit);

std::vector<VersionNeed> read_version_needs(const ByteSource& source, const ElfFile& elf, StringTable& strings);
/// By index, without the one that names the file.
std::map<uint16_t, std::string> read_version_definitions(const ByteSource& source, const ElfFile& elf,
                                                         StringTable& strings);

/// A field of a version record that holds an offset into the string table.
struct VersionName {
  uint64_t address;
  uint32_t string;
  bool names_needed_library = false;
};

std::vector<VersionName> version_names(const ByteSource& source, const ElfFile& elf);

struct Section {
  std::string name;
  uint32_t type;
  uint64_t flags;
  uint64_t address;
  uint64_t offset;
  uint64_t size;
};

/// Code may read a note of its own by address, as a Qt plugin does its metadata. It never reads one of these so.
bool is_note_for_tools(const Section& section);

/// Empty when the file has no section headers.
std::vector<Section> read_sections(const ByteSource& source, const ElfFile& elf);
/// Empty for damaged ones too. The loader reads no section header, so a sound library may have nonsense there.
std::vector<Section> sections_if_readable(const ByteSource& source, const ElfFile& elf);

}  // namespace truewheel
