// Linkers read a shared library through its section headers: `.dynsym`, `.dynstr` and `.dynamic` are all they need.
#include "formats/elf/link_stub.h"

#include <elf.h>

#include "base/errors/error.h"
#include "formats/elf/elf_tables.h"
#include "formats/elf/headers.h"
#include "formats/elf/record_bytes.h"

namespace truewheel {
namespace {

enum SectionIndex : uint16_t { no_section, text, dynsym, dynstr, dynamic, shstrtab, section_count };

constexpr uint64_t function_size = 4;

struct StubSection {
  std::string_view name;
  uint32_t type;
  uint64_t flags;
  uint32_t link;
  uint32_t info;
  uint64_t entry_size;
  std::string bytes;
};

constexpr ElfIdentity stub_identity{.is_64 = true, .big_endian = false};

void put(std::string& bytes, uint64_t value, size_t size) {
  bytes += integer_bytes(value, size, stub_identity);
}

uint64_t add_name(std::string& table, std::string_view name) {
  const uint64_t offset = table.size();
  table.append(name).push_back('\0');
  return offset;
}

std::vector<StubSection> stub_sections(const std::string& soname, const std::vector<std::string>& functions) {
  std::string names(1, '\0');
  std::string symbols(sizeof(Elf64_Sym), '\0');
  uint64_t address = sizeof(Elf64_Ehdr);  // `.text` comes first.
  for (const std::string& function : functions) {
    put(symbols, add_name(names, function), 4);
    put(symbols, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 1);
    put(symbols, STV_DEFAULT, 1);
    put(symbols, text, 2);
    put(symbols, address, 8);
    put(symbols, function_size, 8);
    address += function_size;
  }
  const std::string entries = dynamic_table_bytes({{DT_SONAME, add_name(names, soname)}}, stub_identity);
  return {
      {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0, 0, 0, std::string(functions.size() * function_size, '\0')},
      {".dynsym", SHT_DYNSYM, SHF_ALLOC, dynstr, 1, sizeof(Elf64_Sym), symbols},
      {".dynstr", SHT_STRTAB, SHF_ALLOC, 0, 0, 0, names},
      {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, dynstr, 0, sizeof(Elf64_Dyn), entries},
      {".shstrtab", SHT_STRTAB, 0, 0, 0, 0, std::string(1, '\0')},
  };
}

std::string file_header(const Architecture& architecture, uint64_t section_headers_offset) {
  const FileHeader fields{.e_type = ET_DYN,
                          .e_machine = architecture.machine,
                          .e_version = EV_CURRENT,
                          .e_shoff = section_headers_offset,
                          .e_flags = architecture.machine == EM_PPC64 ? 2U : 0U,  // Little-endian POWER's ABI version.
                          .e_ehsize = sizeof(Elf64_Ehdr),
                          .e_phentsize = sizeof(Elf64_Phdr),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = section_count,
                          .e_shstrndx = shstrtab};
  return file_header_bytes(fields, stub_identity);
}

}  // namespace

std::string link_stub(const std::string& soname, const std::vector<std::string>& functions,
                      const Architecture& architecture) {
  if (!architecture.is_64 || architecture.big_endian) {
    fail("no stub of `{}` can be made for {}", soname, architecture.name);
  }
  constexpr uint64_t alignment = 8;
  std::vector<StubSection> sections = stub_sections(soname, functions);
  std::string body;
  std::string table(sizeof(Elf64_Shdr), '\0');
  for (const StubSection& section : sections) {
    const uint64_t offset = sizeof(Elf64_Ehdr) + body.size();
    const uint64_t name = add_name(sections.back().bytes, section.name);  // This may lengthen `section` itself.
    table += header_bytes(SectionHeader{.sh_name = name,
                                        .sh_type = section.type,
                                        .sh_flags = section.flags,
                                        .sh_addr = section.flags == 0 ? 0 : offset,
                                        .sh_offset = offset,
                                        .sh_size = section.bytes.size(),
                                        .sh_link = section.link,
                                        .sh_info = section.info,
                                        .sh_addralign = alignment,
                                        .sh_entsize = section.entry_size},
                          stub_identity);
    body += section.bytes;
    body.resize(round_up(body.size(), alignment));
  }
  return file_header(architecture, sizeof(Elf64_Ehdr) + body.size()) + body + table;
}

}  // namespace truewheel
