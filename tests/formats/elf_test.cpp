#include <elf.h>
#include <gmock/gmock.h>

#include "formats/elf/elf_tables.h"
#include "formats/elf/layout.h"
#include "formats/elf/library_names.h"

namespace truewheel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A library with no section headers: one segment that holds a string, a symbol, a version and a dynamic table.
std::string tiny_library(const ElfIdentity& identity) {
  constexpr uint64_t base = 0x10000;
  constexpr uint64_t size = 0x400;
  std::string bytes;
  const auto put = [&](uint64_t value, size_t width) {
    for (size_t i = 0; i < width; ++i) {
      bytes += static_cast<char>(value >> 8 * (identity.big_endian ? width - 1 - i : i));
    }
  };
  const auto words = [&](std::initializer_list<uint64_t> values) {
    for (const uint64_t value : values) put(value, word_size(identity));
  };
  const auto segment = [&](uint32_t type, uint64_t offset, uint64_t length) {
    put(type, 4);
    if (identity.is_64) put(PF_R | PF_W, 4);
    words({offset, base + offset, 0, length, length});
    if (!identity.is_64) put(PF_R | PF_W, 4);
    words({type == PT_LOAD ? 0x10000U : 8U});
  };
  bytes = ELFMAG +
          std::string{static_cast<char>(identity.is_64 ? 2 : 1), static_cast<char>(identity.big_endian ? 2 : 1), 1};
  bytes.resize(EI_NIDENT);
  put(ET_DYN, 2);
  put(identity.machine, 2);
  put(1, 4);
  words({0, 0x40, 0});
  put(0, 6);
  put(header_size<ProgramHeader>(identity), 2);
  put(2, 2);
  bytes.resize(0x40);
  segment(PT_LOAD, 0, size);
  segment(PT_DYNAMIC, 0x300, 0x100);

  bytes.resize(0x100);
  bytes.append("\0libc.so.6\0libme.so\0$ORIGIN:/b\0puts\0GLIBC_2.17\0", 47);
  bytes.resize(0x180 + symbol_size(identity));
  put(31, 4);
  bytes.resize(0x200);
  for (const uint64_t field : {1, 2}) put(field, identity.machine == EM_S390 ? 8 : 4);  // nbucket, nchain
  bytes.resize(0x222);
  put(2, 2);
  bytes.resize(0x240);
  for (const auto& [value, width] :
       {std::pair{1, 2}, {1, 2}, {1, 4}, {16, 4}, {0, 4}, {7, 4}, {0, 2}, {2, 2}, {36, 4}}) {
    put(value, width);
  }
  bytes.resize(0x300);
  words({DT_NEEDED, 1, DT_SONAME, 11, DT_RUNPATH, 20, DT_STRTAB, base + 0x100, DT_STRSZ, 47, DT_SYMTAB, base + 0x180,
         DT_HASH, base + 0x200, DT_VERSYM, base + 0x220, DT_VERNEED, base + 0x240});
  bytes.resize(size);
  return bytes;
}

class EveryElfClass : public testing::TestWithParam<const char*> {
 protected:
  const Architecture& architecture_ = *architecture_named(GetParam());
  const std::string bytes_ = tiny_library({architecture_.is_64, architecture_.big_endian, architecture_.machine});
};

TEST_P(EveryElfClass, IsReadFromProgramHeadersAlone) {
  const ElfFile elf = read_elf(MemorySource(bytes_));
  EXPECT_EQ(architecture_of(elf.identity), &architecture_);
  EXPECT_THAT(elf.needed, ElementsAre("libc.so.6"));
  EXPECT_EQ(elf.soname, "libme.so");
  EXPECT_THAT(elf.search_path(), ElementsAre("$ORIGIN", "/b"));
  EXPECT_THAT(elf.version_needs, ElementsAre(VersionNeed{"libc.so.6", "GLIBC_2.17", false, 2, 7}));
  ASSERT_EQ(elf.imports.size(), 1);
  EXPECT_EQ(elf.imports[0].name, "puts");
  EXPECT_EQ(elf.imports[0].version_index, 2);
  EXPECT_THAT(layout_defects(elf), IsEmpty());
  EXPECT_EQ(largest_page_size(elf), 0x10000);
}

TEST_P(EveryElfClass, IsRefusedWhenCutAtAnyLength) {
  for (size_t length = 0; length < bytes_.size(); ++length) {
    EXPECT_THROW(read_elf(MemorySource(std::string_view(bytes_).substr(0, length))), Error) << length;
  }
}

TEST_P(EveryElfClass, SurvivesAnyByteBeingWrong) {
  size_t refused = 0;
  for (size_t at = 0; at < bytes_.size(); ++at) {
    std::string damaged = bytes_;
    damaged[at] = '\xFF';
    try {
      layout_defects(read_elf(MemorySource(damaged)));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 40);
}

INSTANTIATE_TEST_SUITE_P(Elf, EveryElfClass, testing::Values("x86_64", "i686", "ppc64", "s390x"));

TEST(Elf, AnArchitectureWithoutWheelsIsData) {
  const std::string bytes = tiny_library({.is_64 = false, .big_endian = true, .machine = EM_PPC});
  const ElfFile elf = read_elf(MemorySource(bytes));
  EXPECT_EQ(elf.identity.machine, EM_PPC);
  EXPECT_FALSE(elf.loadable);
}

TEST(Elf, MisalignedAndOverlappingSegmentsAreFaults) {
  ElfFile elf{
      .segments = {{PT_LOAD, PF_R, 0, 0, 0x3000, 0x3000, 0x1000}, {PT_LOAD, PF_R, 0x3000, 0x204000, 8, 8, 0x200000}}};
  EXPECT_THAT(layout_defects(elf), ElementsAre(HasSubstr("misaligned")));
  elf.segments[1] = {PT_LOAD, PF_R, 0x2000, 0x2000, 8, 8, 0x1000};
  EXPECT_THAT(layout_defects(elf), ElementsAre(HasSubstr("overlaps")));
}

TEST(LibraryNames, AreFoundWhereverTheStreamIsCut) {
  const char text[] = "\0libnuma.so\0cannot open libx.so\0libfoo.so.1.2\0lib%s.so\0libno.sox\0/opt/libp.so\0lib.so\0";
  const std::string data = std::string(150, '\1') + std::string(text, sizeof text) + std::string(150, '\1');
  ElfFile elf{.segments = {{PT_LOAD, PF_R, 0, 0, data.size(), data.size(), 1}}, .imports = {{"dlopen"}}};
  for (size_t step = 1; step <= data.size(); ++step) {
    LibraryNameScanner scanner;
    for (size_t at = 0; at < data.size(); at += step) scanner.feed(std::string_view(data).substr(at, step));
    ASSERT_THAT(scanner.names(elf), ElementsAre("libfoo.so.1.2", "libnuma.so")) << step;
    ASSERT_THAT(scanner.names({.segments = elf.segments}), IsEmpty());
  }
}

}  // namespace
}  // namespace truewheel
