#include "base/text/text.h"

#include <gtest/gtest.h>

#include "base/text/spelling.h"
#include "base/text/posix_path.h"

namespace truewheel {
namespace {

TEST(Text, SavedTextLosesItsMarkAndCarriageReturns) {
  EXPECT_EQ(clean_saved_text("\xEF\xBB\xBFx\r\ny\rz"), "x\ny\nz");
  EXPECT_EQ(clean_saved_text(std::string("\xFF\xFE\xE9\0\r\0\n\0", 8)), "\xC3\xA9\n");
  EXPECT_EQ(clean_saved_text(std::string("\xFE\xFF\xD8\x3D\xDE\x00", 6)), "\xF0\x9F\x98\x80");
}

TEST(Text, NumbersCompareAsNumbers) {
  EXPECT_LT(compare_naturally("GLIBC_2.9", "GLIBC_2.17"), 0);
  EXPECT_GT(compare_naturally("7.14", "7.2.1"), 0);
  EXPECT_EQ(compare_naturally("1.02", "1.2"), 0);
}

TEST(Text, Utf8IsStrict) {
  EXPECT_TRUE(is_utf8("caf\xC3\xA9"));
  for (const char* bad : {"\xE9", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    EXPECT_FALSE(is_utf8(bad));
  }
}

TEST(Text, NearSpellingsAreSuggested) {
  EXPECT_EQ(did_you_mean("needed_by", {"name", "needed-by"}), "; did you mean `needed-by`?");
  EXPECT_EQ(did_you_mean("colour", {"name", "needed-by"}), "");
}

TEST(PosixPath, FoldsAndRelates) {
  EXPECT_EQ(normal_path("torch/lib/../../../x//y/."), "../x/y");
  EXPECT_EQ(normal_path("/../a"), "/a");
  EXPECT_EQ(relative_path("torch/lib", "nvidia/cu13/lib"), "../../nvidia/cu13/lib");
  EXPECT_EQ(relative_path("torch/lib", "../.."), "../../../..");
  EXPECT_EQ(relative_path("", "p.libs"), "p.libs");
  for (const char* bad : {"", "/a", "a//b", "a/../b", "a\\b", "a\nb"}) EXPECT_FALSE(is_plain_relative_path(bad)) << bad;
}

}  // namespace
}  // namespace truewheel
