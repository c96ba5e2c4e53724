#include <gmock/gmock.h>

#include "formats/deflate/compress.h"
#include "formats/deflate/crc32.h"
#include "formats/zip/member_reader.h"
#include "formats/zip/zip_writer.h"

namespace truewheel {
namespace {

class Archive : public testing::Test {
 protected:
  /// A folder, a stored program with an accented name, and a deflated text.
  std::string write() {
    use_utc_for_archives();
    const auto data = [&](const std::string& content, bool deflated) {
      ZipData made{update_crc32(0, content), content.size(),
                   deflated ? compress(MemorySource(content), 5, spool_) : std::vector{spool_.add(content)}};
      return [made = std::move(made)] { return made; };
    };
    const std::string path = scratch_.new_path();
    write_zip(File::create(path),
              {{"a/", 0755, time_, false, data("", false)},
               {"a/caf\xC3\xA9", 0750, time_, false, data("stored", false)},
               {"a/text", 0644, time_, true, data(std::string(900, 'x'), true)}},
              [](uint64_t) {});
    return path;
  }

  ScratchFolder scratch_;
  Spool spool_{scratch_};
  const DosTime time_ = dos_time_from_unix(1711846800);  // An hour that many time zones skip.
};

TEST_F(Archive, ComesBackAsWritten) {
  const ZipArchive archive = open_zip(write());
  EXPECT_TRUE(archive.defects.empty());
  ASSERT_EQ(archive.entries.size(), 3);
  EXPECT_EQ(archive.entries[1].name, "a/caf\xC3\xA9");
  EXPECT_EQ(archive.entries[1].mode, 0750);
  EXPECT_EQ(archive.entries[1].time, time_);
  EXPECT_EQ(read_member(archive, archive.entries[1]), "stored");
  EXPECT_EQ(read_member(archive, archive.entries[2]), std::string(900, 'x'));
}

TEST_F(Archive, IsRefusedWhenCutAtAnyLength) {
  const std::string bytes = read_file(write());
  for (size_t length = 0; length < bytes.size(); ++length) {
    EXPECT_THROW(read_zip(MemorySource(std::string_view(bytes).substr(0, length))), Error) << length;
  }
}

TEST_F(Archive, BytesOutsideTheMembersAreFlaws) {
  const std::string bytes = read_file(write());
  EXPECT_THAT(read_zip(MemorySource("junk" + bytes)).defects.at(0).message, testing::HasSubstr("4 bytes before `a/`"));
  EXPECT_THAT(read_zip(MemorySource(bytes + "junk")).defects.at(0).message, testing::HasSubstr("follow the end"));
}

TEST(DosTime, StaysWithinWhatZipCanSay) {
  EXPECT_EQ(dos_time_from_unix(0), 0x00210000);
  EXPECT_EQ(dos_time_from_unix(INT64_MAX), 0xFF9FBF7D);
  EXPECT_EQ(valid_dos_time(0), 0x00210000);
}

}  // namespace
}  // namespace truewheel
