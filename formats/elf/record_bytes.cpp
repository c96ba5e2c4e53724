#include "formats/elf/record_bytes.h"

#include <elf.h>

namespace truewheel {

std::string file_header_bytes(const FileHeader& fields, const ElfIdentity& identity) {
  std::string bytes = ELFMAG;
  bytes += static_cast<char>(identity.is_64 ? ELFCLASS64 : ELFCLASS32);
  bytes += static_cast<char>(identity.big_endian ? ELFDATA2MSB : ELFDATA2LSB);
  bytes += static_cast<char>(EV_CURRENT);
  bytes.resize(EI_NIDENT);
  return bytes + header_bytes(fields, identity);
}

std::string dynamic_table_bytes(const std::vector<DynamicEntry>& entries, const ElfIdentity& identity) {
  const uint64_t word = word_size(identity);
  std::string bytes;
  for (const auto& [tag, value] : entries) {
    bytes += integer_bytes(tag, word, identity) + integer_bytes(value, word, identity);
  }
  return bytes + std::string(2 * word, '\0');
}

}  // namespace truewheel
