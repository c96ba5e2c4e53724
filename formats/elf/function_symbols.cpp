#include "formats/elf/function_symbols.h"

#include <elf.h>

#include <algorithm>

#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

void add_if_function(const Symbol& symbol, FunctionTable& table) {
  const std::string_view name = symbol.name.substr(0, symbol.name.find('@'));
  if (ELF64_ST_TYPE(symbol.info) != STT_FUNC || symbol.section == SHN_UNDEF || name.empty()) return;
  table.functions.push_back({std::string(name), symbol.value, symbol.size});
}

std::string read_whole_section(const ByteSource& source, const Section& section) {
  require_table_size(section.size, section.name);
  return source.read(section.offset, section.size, section.name);
}

void add_static_functions(const ByteSource& source, const ElfFile& elf, FunctionTable& table) {
  const std::vector<Section> sections = sections_if_readable(source, elf);
  const auto symbols = std::ranges::find(sections, uint32_t{SHT_SYMTAB}, &Section::type);
  const auto strings = std::ranges::find(sections, ".strtab", &Section::name);
  if (symbols == sections.end() || strings == sections.end()) return;
  table.is_complete = true;
  const std::string names = read_whole_section(source, *strings);
  const std::string records = read_whole_section(source, *symbols);
  uint64_t name_bytes = 0;
  for (ElfReader reader(records, ".symtab", elf.identity); reader.remaining() > 0;) {
    const uint32_t name = reader.u32();
    if (name >= names.size()) fail("a name of .symtab is outside .strtab");
    Symbol symbol = read_symbol_fields(reader, elf.identity);
    symbol.name = std::string_view(names).substr(name, names.find('\0', name) - name);
    // Entries may share one long string.
    name_bytes += symbol.name.size();
    if (name_bytes > 16 * (names.size() + records.size())) fail("the names of .symtab repeat beyond reason");
    add_if_function(symbol, table);
  }
}

}  // namespace

FunctionTable read_function_table(const ByteSource& source) {
  const ElfFile elf = read_elf(source);
  if (elf.type != ET_DYN && elf.type != ET_EXEC) fail("it is not a shared library or a program");
  FunctionTable table{.soname = elf.soname.value_or("")};
  add_static_functions(source, elf, table);
  if (elf.symbol_count > 0) {
    StringTable strings(source, elf);
    for_each_symbol(source, elf, strings, [&](const Symbol& symbol) { add_if_function(symbol, table); });
  }
  std::ranges::sort(table.functions);
  table.functions.erase(std::unique(table.functions.begin(), table.functions.end()), table.functions.end());
  return table;
}

}  // namespace truewheel
