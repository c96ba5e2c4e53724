#include "base/text/text.h"

#include <gtest/gtest.h>

#include "base/text/escapes.h"
#include "base/text/path_walk.h"
#include "base/text/posix_path.h"
#include "base/text/spelling.h"
#include "base/text/utf8.h"

namespace truewheel {
namespace {

TEST(Text, EscapesComeBack) {
  EXPECT_EQ(percent_encode("a b+c:é", ":"), "a%20b%2Bc:%C3%A9");
  EXPECT_EQ(percent_decode("a%20b+%zz%"), "a b+%zz%");
  EXPECT_EQ(escape_markup("<a b='&\"'>"), "&lt;a b=&apos;&amp;&quot;&apos;&gt;");
}

TEST(Text, OnlyWhatCouldSteerATerminalIsEscaped) {
  EXPECT_EQ(printable("é€😀\u00A0\t\n"), "é€😀\u00A0\t\n");  // Some of their bytes are in the range of C1.
  EXPECT_EQ(printable("\x1B\r\x7F\xC2\x80\xC2\x9F"), R"(\x1b\x0d\x7f\xc2\x80\xc2\x9f)");
  EXPECT_EQ(printable(utf8_of(0x202E) + utf8_of(0x2069)), R"(\xe2\x80\xae\xe2\x81\xa9)");
  EXPECT_EQ(printable("\x9B-\xC0\x9B-\xE2\x80"), R"(\x9b-\xc0\x9b-\xe2\x80)");
}

TEST(PathWalk, StaysBelowTheRoot) {
  const std::map<std::string, std::string> links{{"lib64", "/usr/lib64"}, {"up", "../../.."}, {"a", "b"}, {"b", "a"}};
  const auto look_at = [&](const std::string& place) -> PathEntry {
    if (links.contains(place)) return {.link_target = links.at(place)};
    return {.exists = place != "gone"};
  };
  EXPECT_EQ(walk_path("/lib64/../share", look_at).place, "usr/share");
  EXPECT_EQ(walk_path("up/etc", look_at).place, "etc");
  EXPECT_EQ(walk_path("gone/..", look_at).end, WalkedPath::End::absent);
  EXPECT_EQ(walk_path("a/x", look_at).end, WalkedPath::End::cycle);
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
