// The file is one segment: the headers, the dynamic table, a symbol table and a hash table with no symbol, the names.
#include "formats/elf/name_stub.h"

#include <elf.h>

#include "formats/elf/elf_tables.h"
#include "formats/elf/headers.h"
#include "formats/elf/record_bytes.h"

namespace truewheel {
namespace {

constexpr uint64_t name_stub_segments = 3;

std::string name_stub_header(const ElfIdentity& identity) {
  const uint64_t size = EI_NIDENT + header_size<FileHeader>(identity);
  return file_header_bytes({.e_type = ET_DYN,
                            .e_machine = identity.machine,
                            .e_version = EV_CURRENT,
                            .e_phoff = size,
                            .e_flags = identity.flags,
                            .e_ehsize = size,
                            .e_phentsize = header_size<ProgramHeader>(identity),
                            .e_phnum = name_stub_segments,
                            .e_shentsize = header_size<SectionHeader>(identity)},
                           identity);
}

/// One empty bucket, and a Bloom filter of one word that lets no name pass.
std::string empty_gnu_hash(const ElfIdentity& identity) {
  std::string table;
  for (const uint64_t field : {1U, 1U, 1U, 0U}) table += integer_bytes(field, 4, identity);
  return table + std::string(word_size(identity) + 4, '\0');
}

}  // namespace

std::string name_stub_bytes(const NameStub& stub) {
  const ElfIdentity& identity = stub.identity;
  std::string names(1, '\0');
  std::vector<DynamicEntry> entries;
  const auto add_name_entry = [&](uint64_t tag, const std::string& name) {
    entries.push_back({tag, names.size()});
    names.append(name).push_back('\0');
  };
  add_name_entry(DT_NEEDED, stub.needed);
  if (stub.soname) add_name_entry(DT_SONAME, *stub.soname);
  add_name_entry(DT_RPATH, "$ORIGIN");

  constexpr size_t later_entries = 6;  // With DT_NULL.
  const uint64_t word = word_size(identity);
  const std::string hash = empty_gnu_hash(identity);
  std::string bytes = name_stub_header(identity);
  const uint64_t dynamic_at = bytes.size() + name_stub_segments * header_size<ProgramHeader>(identity);
  const uint64_t dynamic_size = (entries.size() + later_entries) * 2 * word;
  const uint64_t symbols_at = dynamic_at + dynamic_size;
  const uint64_t hash_at = symbols_at + symbol_size(identity);
  const uint64_t names_at = hash_at + hash.size();
  const uint64_t size = names_at + names.size();
  entries.insert(entries.end(), {{DT_SYMTAB, symbols_at},
                                 {DT_SYMENT, symbol_size(identity)},
                                 {DT_GNU_HASH, hash_at},
                                 {DT_STRTAB, names_at},
                                 {DT_STRSZ, names.size()}});

  constexpr uint64_t rights = PF_R | PF_W;  // glibc writes into the dynamic table.
  const ProgramHeader segments[name_stub_segments] = {
      {PT_LOAD, rights, 0, 0, 0, size, size, architecture_of(identity)->page_size},
      {PT_DYNAMIC, rights, dynamic_at, dynamic_at, dynamic_at, dynamic_size, dynamic_size, word},
      {PT_GNU_STACK, rights, 0, 0, 0, 0, 0, word}};
  for (const ProgramHeader& segment : segments) bytes += header_bytes(segment, identity);
  bytes += dynamic_table_bytes(entries, identity);
  return bytes + std::string(symbol_size(identity), '\0') + hash + names;
}

}  // namespace truewheel
