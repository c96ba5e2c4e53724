// The numbers are those of each architecture's ABI supplement.
#include "formats/elf/relocations.h"

#include <elf.h>

#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

struct RelocationTypes {
  uint16_t machine;
  uint32_t call;
  uint32_t static_tls;
  uint32_t indirect;
};

constexpr RelocationTypes relocation_types[] = {
    {EM_X86_64, R_X86_64_JUMP_SLOT, R_X86_64_TPOFF64, R_X86_64_IRELATIVE},
    {EM_386, R_386_JMP_SLOT, R_386_TLS_TPOFF, R_386_IRELATIVE},
    {EM_AARCH64, R_AARCH64_JUMP_SLOT, R_AARCH64_TLS_TPREL, R_AARCH64_IRELATIVE},
    {EM_ARM, R_ARM_JUMP_SLOT, R_ARM_TLS_TPOFF32, R_ARM_IRELATIVE},
    {EM_PPC64, R_PPC64_JMP_SLOT, R_PPC64_TPREL64, R_PPC64_IRELATIVE},
    {EM_S390, R_390_JMP_SLOT, R_390_TLS_TPOFF, R_390_IRELATIVE},
    {EM_RISCV, R_RISCV_JUMP_SLOT, R_RISCV_TLS_TPREL64, 58},  // Older <elf.h> lack the rest.
    {em_loongarch, 5, 11, 12},
};

Relocation::Kind kind_of_relocation(uint16_t machine, uint64_t type) {
  const RelocationTypes* types = std::ranges::find(relocation_types, machine, &RelocationTypes::machine);
  if (types == std::end(relocation_types)) return Relocation::Kind::other;
  if (type == types->call) return Relocation::Kind::call;
  if (type == types->static_tls || (machine == EM_386 && type == R_386_TLS_TPOFF32))
    return Relocation::Kind::static_tls;
  return type == types->indirect ? Relocation::Kind::indirect : Relocation::Kind::other;
}

struct RelocationTable {
  uint64_t address_tag;
  uint64_t size_tag;
  bool has_addend;
  uint64_t relative_count;
};

void read_relocations(const ByteSource& source, const ElfFile& elf, const RelocationTable& table,
                      const std::function<void(const Relocation&)>& visit) {
  constexpr std::string_view what = "a relocation table";
  constexpr uint64_t entries_at_once = 16384;
  const std::optional<uint64_t> address = elf.dynamic_value(table.address_tag);
  const uint64_t entry_size = word_size(elf.identity) * (table.has_addend ? 3 : 2);
  const uint64_t count = address ? elf.dynamic_value(table.size_tag).value_or(0) / entry_size : 0;
  const unsigned type_bits = elf.identity.is_64 ? 32 : 8;
  for (uint64_t first = table.relative_count; first < count; first += entries_at_once) {
    const std::string bytes = read_mapped(source, elf, *address + first * entry_size,
                                          std::min(entries_at_once, count - first) * entry_size, what);
    for (ElfReader entries(bytes, what, elf.identity); entries.remaining() > 0;) {
      entries.word();  // r_offset
      const uint64_t info = entries.word();
      if (table.has_addend) entries.word();
      const uint64_t type = info & ((uint64_t{1} << type_bits) - 1);
      if (type != 0) visit({info >> type_bits, kind_of_relocation(elf.identity.machine, type)});
    }
  }
}

}  // namespace

void for_each_relocation(const ByteSource& source, const ElfFile& elf,
                         const std::function<void(const Relocation&)>& visit) {
  read_relocations(source, elf, {DT_RELA, DT_RELASZ, true, elf.dynamic_value(DT_RELACOUNT).value_or(0)}, visit);
  read_relocations(source, elf, {DT_REL, DT_RELSZ, false, elf.dynamic_value(DT_RELCOUNT).value_or(0)}, visit);
  read_relocations(source, elf, {DT_JMPREL, DT_PLTRELSZ, elf.dynamic_value(DT_PLTREL) == DT_RELA, 0}, visit);
}

}  // namespace truewheel
