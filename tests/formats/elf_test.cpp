#include <elf.h>
#include <gmock/gmock.h>

#include "formats/elf/editor/native_editor.h"
#include "formats/elf/elf_tables.h"
#include "formats/elf/layout.h"
#include "formats/elf/library_names.h"
#include "formats/elf/verifier.h"

namespace truewheel {
namespace {

using testing::Contains;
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

ElfEdit growing_edit() {
  return {.soname = "libme-0123abcd.so", .replace_needed = {{"libc.so.6", "libc-0123abcd.so.6"}}};
}

std::string natively_edited(const std::string& bytes, const ElfEdit& edit) {
  const auto source = std::make_shared<MemorySource>(bytes);
  const PatchedFile edited(source, plan_elf_patch({*source, read_elf(*source)}, edit));
  return edited.read(0, edited.size());
}

std::vector<std::string> defects_of(const std::string& was, const std::string& is, const ElfEdit& edit,
                                    const std::vector<Range>& changes = {{0, UINT64_MAX}}) {
  const MemorySource before(was);
  const MemorySource after(is);
  try {
    return verify_edit({before, read_elf(before)}, {after, read_elf(after)}, edit, changes);
  } catch (const Error& error) {
    return {error.what()};
  }
}

/// Where the file has the byte of a segment's flags that holds the rights.
size_t rights_offset(const std::string& bytes, size_t segment) {
  const ElfFile elf = read_elf(MemorySource(bytes));
  return elf.program_headers_offset + segment * header_size<ProgramHeader>(elf.identity) +
         (elf.identity.is_64 ? 4 : 24) + (elf.identity.big_endian ? 3 : 0);
}

TEST_P(EveryElfClass, WithoutSectionsOnlyThePlacesOfMovedTablesMayChange) {
  const std::string edited = natively_edited(bytes_, growing_edit());
  ASSERT_THAT(defects_of(bytes_, edited, growing_edit()), IsEmpty());
  // From behind the old strings to the dynamic table: symbols, the hash table, versions, and what may be code.
  for (size_t at = 0x100 + 47; at < 0x300; ++at) {
    std::string damaged = edited;
    damaged[at] ^= 1;
    EXPECT_FALSE(defects_of(bytes_, damaged, growing_edit()).empty()) << at;
  }
}

TEST_P(EveryElfClass, WithoutSectionsNoRightIsGainedOrLost) {
  std::string edited = natively_edited(bytes_, growing_edit());
  const size_t rights = rights_offset(edited, 1);  // The first load, behind the PT_PHDR that moved headers get.
  edited[rights] = PF_R | PF_W | PF_X;
  EXPECT_THAT(defects_of(bytes_, edited, growing_edit()), Contains(HasSubstr("makes memory executable")));
  edited[rights] = PF_W;
  EXPECT_THAT(defects_of(bytes_, edited, growing_edit()), Contains(HasSubstr("same rights")));
}

TEST_P(EveryElfClass, ALastSegmentMayBeMadeAnewOnlyIfItHoldsNothingButTables) {
  std::string once = natively_edited(bytes_, growing_edit());
  const ElfEdit second{.add_needed = std::vector<std::string>(30, "libmore.so")};
  const std::string twice = natively_edited(once, second);
  const ElfFile elf = read_elf(MemorySource(twice));
  ASSERT_EQ(elf.segments.size(), 4);  // PT_PHDR, two loads and PT_DYNAMIC.
  ASSERT_EQ(read_elf(MemorySource(once)).segments[2].flags, PF_R);
  ASSERT_EQ(elf.segments[2].flags, PF_R | PF_W);
  EXPECT_THAT(defects_of(once, twice, second), IsEmpty());

  // The same segment, with a byte of data at its end.
  const uint64_t word = word_size(elf.identity);
  const uint64_t sizes = elf.program_headers_offset + 2 * header_size<ProgramHeader>(elf.identity) + 4 * word;
  const std::string longer = integer_bytes(read_elf(MemorySource(once)).segments[2].file_size + 1, word, elf.identity);
  once.replace(sizes, 2 * word, longer + longer).push_back(42);
  EXPECT_THAT(defects_of(once, twice, second), Contains(HasSubstr("makes memory writable")));
}

TEST_P(EveryElfClass, ANameThatSharesTheTailOfADroppedStringMustSurvive) {
  std::string shared = bytes_;
  const ElfIdentity identity = read_elf(MemorySource(bytes_)).identity;
  shared.replace(0x180 + symbol_size(identity), 4, integer_bytes(29, 4, identity));  // The `b` of `$ORIGIN:/b`.
  const ElfEdit edit{.search_path = std::vector<std::string>()};
  std::string edited = natively_edited(shared, edit);
  edited[0x100 + 28] = '\0';
  EXPECT_THAT(defects_of(shared, edited, edit), IsEmpty());
  edited[0x100 + 30] = 'c';
  EXPECT_THAT(defects_of(shared, edited, edit), ElementsAre("the dynamic symbols changed"));
}

TEST_P(EveryElfClass, AListOfChangesThatLeavesOutTheHeadersOrTheTailIsADefect) {
  const std::string edited = natively_edited(bytes_, growing_edit());
  for (const Range changes : {Range{0x40, edited.size()}, Range{0, edited.size() - 1}}) {
    EXPECT_THAT(defects_of(bytes_, edited, growing_edit(), {changes}), ElementsAre(HasSubstr("did not report")));
  }
}

TEST_P(EveryElfClass, ThePatchReportsEveryByteThatItChanges) {
  const auto source = std::make_shared<MemorySource>(bytes_);
  const PatchedFile edited(source, plan_elf_patch({*source, read_elf(*source)}, growing_edit()));
  std::string rebuilt = bytes_;
  rebuilt.resize(edited.size(), '?');
  for (const Range& change : edited.changes()) {
    rebuilt.replace(change.begin, change.size(), edited.read(change.begin, change.size()));
  }
  EXPECT_EQ(rebuilt, edited.read(0, edited.size()));
}

/// Fails the test when anything reads between the version records and the dynamic table.
class WithUnreadData final : public ByteSource {
 public:
  explicit WithUnreadData(std::string_view bytes) : source_(bytes) {}
  uint64_t size() const override { return source_.size(); }
  void read_into(uint64_t offset, char* buffer, size_t count) const override {
    EXPECT_TRUE(offset + count <= 0x260 || offset >= 0x300) << offset;
    source_.read_into(offset, buffer, count);
  }

 private:
  MemorySource source_;
};

TEST_P(EveryElfClass, UnchangedDataIsNeverRead) {
  const auto source = std::make_shared<WithUnreadData>(bytes_);
  const ElfFile elf = read_elf(*source);
  const PatchedFile edited(source, plan_elf_patch({*source, elf}, growing_edit()));
  EXPECT_THAT(verify_edit({*source, elf}, {edited, read_elf(edited)}, growing_edit(), edited.changes()), IsEmpty());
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
