// The three kinds of ELF header, with the field names of the specification (https://gabi.xinuos.com/).
//
// Each `for_each_field` is the one statement of where a header's fields lie, and serves both reading and writing. It
// gives each field with its size in the file, which for addresses and offsets depends on the file's class.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes/byte_reader.h"
#include "formats/elf/architecture.h"

namespace truewheel {

inline uint64_t word_size(const ElfIdentity& identity) {
  return identity.is_64 ? 8 : 4;
}

/// What follows the 16 bytes of `e_ident`.
struct FileHeader {
  uint64_t e_type, e_machine, e_version, e_entry, e_phoff, e_shoff, e_flags;
  uint64_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;

  template <typename Visit>
  void for_each_field(uint64_t word, const Visit& visit) {
    for (uint64_t* field : {&e_type, &e_machine}) visit(*field, 2);
    visit(e_version, 4);
    for (uint64_t* field : {&e_entry, &e_phoff, &e_shoff}) visit(*field, word);
    visit(e_flags, 4);
    for (uint64_t* field : {&e_ehsize, &e_phentsize, &e_phnum, &e_shentsize, &e_shnum, &e_shstrndx}) visit(*field, 2);
  }
};

struct ProgramHeader {
  uint64_t p_type, p_flags, p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align;

  template <typename Visit>
  void for_each_field(uint64_t word, const Visit& visit) {
    visit(p_type, 4);
    if (word == 8) visit(p_flags, 4);
    for (uint64_t* field : {&p_offset, &p_vaddr, &p_paddr, &p_filesz, &p_memsz}) visit(*field, word);
    if (word == 4) visit(p_flags, 4);
    visit(p_align, word);
  }
};

struct SectionHeader {
  uint64_t sh_name, sh_type, sh_flags, sh_addr, sh_offset, sh_size, sh_link, sh_info, sh_addralign, sh_entsize;

  template <typename Visit>
  void for_each_field(uint64_t word, const Visit& visit) {
    for (uint64_t* field : {&sh_name, &sh_type}) visit(*field, 4);
    for (uint64_t* field : {&sh_flags, &sh_addr, &sh_offset, &sh_size}) visit(*field, word);
    for (uint64_t* field : {&sh_link, &sh_info}) visit(*field, 4);
    for (uint64_t* field : {&sh_addralign, &sh_entsize}) visit(*field, word);
  }
};

/// A number of `size` bytes, in the file's byte order.
inline std::string integer_bytes(uint64_t value, uint64_t size, const ElfIdentity& identity) {
  std::string bytes;
  for (uint64_t i = 0; i < size; ++i)
    bytes += static_cast<char>(value >> (8 * (identity.big_endian ? size - 1 - i : i)));
  return bytes;
}

class ElfReader : public ByteReader {
 public:
  ElfReader(std::string_view bytes, std::string_view what, const ElfIdentity& identity)
      : ByteReader(bytes, what, identity.big_endian), word_size_(word_size(identity)) {}

  uint64_t word() { return integer(word_size_); }

  template <typename Header>
  Header header() {
    Header read{};
    read.for_each_field(word_size_, [&](uint64_t& field, uint64_t size) { field = integer(size); });
    return read;
  }

 private:
  size_t word_size_;
};

template <typename Header>
std::string header_bytes(Header header, const ElfIdentity& identity) {
  std::string bytes;
  header.for_each_field(word_size(identity),
                        [&](uint64_t field, uint64_t size) { bytes += integer_bytes(field, size, identity); });
  return bytes;
}

template <typename Header>
uint64_t header_size(const ElfIdentity& identity) {
  uint64_t total = 0;
  Header{}.for_each_field(word_size(identity), [&](uint64_t /*field*/, uint64_t size) { total += size; });
  return total;
}

}  // namespace truewheel
