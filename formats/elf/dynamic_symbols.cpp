#include "formats/elf/dynamic_symbols.h"

#include <elf.h>

#include "formats/elf/relocations.h"

namespace truewheel {
namespace {

constexpr uint16_t hidden_version_bit = 0x8000;

struct SymbolUse {
  Import::Binding binding = Import::Binding::never;
  bool static_tls = false;
};

/// By symbol index. Index 0 stands for the file's own data.
std::vector<SymbolUse> read_symbol_uses(const ByteSource& source, ElfFile& elf) {
  require_table_size(elf.symbol_count * symbol_size(elf.identity), "the symbol table");
  std::vector<SymbolUse> uses(std::max<uint64_t>(elf.symbol_count, 1));
  for_each_relocation(source, elf, [&](const Relocation& relocation) {
    if (relocation.kind == Relocation::Kind::indirect) elf.has_indirect_relocations = true;
    if (relocation.symbol >= uses.size()) return;
    SymbolUse& use = uses[relocation.symbol];
    const bool is_call = relocation.kind == Relocation::Kind::call;
    use.binding = std::max(use.binding, is_call ? Import::Binding::at_first_call : Import::Binding::at_load);
    if (relocation.kind == Relocation::Kind::static_tls) use.static_tls = true;
  });
  return uses;
}

bool is_exported(const Symbol& symbol) {
  const unsigned visibility = ELF64_ST_VISIBILITY(symbol.other);
  return ELF64_ST_BIND(symbol.info) != STB_LOCAL && visibility != STV_HIDDEN && visibility != STV_INTERNAL;
}

bool may_initialise_module(const Symbol& symbol) {
  return ELF64_ST_TYPE(symbol.info) == STT_FUNC &&
         (symbol.name.starts_with("PyInit_") || symbol.name.starts_with("PyModExport_") ||
          symbol.name.starts_with("init") || symbol.name.starts_with("_cffi_pypyinit_"));
}

}  // namespace

void read_dynamic_symbols(const ByteSource& source, StringTable& strings, ElfFile& elf) {
  elf.version_needs = read_version_needs(source, elf, strings);
  std::map<uint16_t, std::string> versions = read_version_definitions(source, elf, strings);
  for (const auto& [index, name] : versions) elf.version_definitions.push_back(name);
  elf.symbol_count = count_symbols(source, elf);
  const std::vector<SymbolUse> uses = read_symbol_uses(source, elf);
  elf.has_static_tls = uses[0].static_tls;

  std::vector<Export> exports;
  exports.reserve(elf.symbol_count);
  size_t index = 0;
  for_each_symbol(source, elf, strings, [&](const Symbol& symbol) {
    const SymbolUse& use = uses[index++];
    if (symbol.section != SHN_UNDEF && use.static_tls) elf.has_static_tls = true;
    if (symbol.name.empty()) return;
    const auto version_index = static_cast<uint16_t>(symbol.version & ~hidden_version_bit);
    if (symbol.section == SHN_UNDEF) {
      elf.imports.push_back({strings.keep(symbol.name), version_index, ELF64_ST_BIND(symbol.info) == STB_WEAK,
                             use.binding, use.static_tls});
      return;
    }
    if (may_initialise_module(symbol)) elf.module_initialisers.push_back(strings.keep(symbol.name));
    const bool is_indirect = ELF64_ST_TYPE(symbol.info) == STT_GNU_IFUNC;
    if (is_indirect && use.binding != Import::Binding::never) elf.has_indirect_relocations = true;
    if (!is_exported(symbol)) return;
    exports.push_back({symbol.name, version_index, (symbol.version & hidden_version_bit) != 0,
                       ELF64_ST_BIND(symbol.info) != STB_GLOBAL, is_indirect});
  });
  elf.exports = Exports(exports, std::move(versions));
}

}  // namespace truewheel
