#include "formats/patch/unified_diff.h"

#include <gtest/gtest.h>

#include "base/errors/error.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

FilePatch patch_of(const std::string& hunks) {
  return parse_unified_diff("--- a/x.py\n+++ b/x.py\n" + hunks).at(0);
}

/// The result, or the error's text.
std::string outcome(const std::string& hunks, const std::string& text) {
  try {
    return apply_hunks(patch_of(hunks), text);
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(UnifiedDiff, IgnoresLineNumbersAndKeepsTheFilesForm) {
  const std::string hunk = "@@ -70,2 +70,2 @@ def f():\n a\n-b\n+c\n";
  EXPECT_EQ(outcome(hunk, "z\na\nb\nz"), "z\na\nc\nz");
  EXPECT_EQ(outcome(hunk,
                    "\xEF\xBB\xBF"
                    "a\r\nb\r\nz\n"),
            "\xEF\xBB\xBF"
            "a\r\nc\r\nz\n");
  EXPECT_EQ(outcome("@@ -1,2 +1,3 @@\n\n a\n+b", "\na"), "\na\nb\n");
}

TEST(UnifiedDiff, FinalNewline) {
  EXPECT_EQ(outcome("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", "a"), "a\n");
  EXPECT_EQ(outcome("@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file\n", "a\n"), "b");
}

TEST(UnifiedDiff, AHunkMustMatchWholeLinesOnce) {
  const std::string hunk = "@@ -1 +1 @@\n-a\n+b\n";
  EXPECT_PRED2(has_text, outcome(hunk, "aa\n a\n"), "matches nowhere");
  EXPECT_PRED2(has_text, outcome(hunk, "a\na\n"), "both line 1 and line 2");
  EXPECT_PRED2(has_text, outcome("@@ -1,0 +2 @@\n+b\n", "a\n"), "more context");
  EXPECT_PRED2(has_text, outcome(hunk + hunk, "a\n"), "overlaps");
  EXPECT_PRED2(has_text, outcome(hunk, std::string("a\n\0", 3)), "not a text file");
}

TEST(UnifiedDiff, KnowsItsOwnResult) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"@@ -1,2 +1,2 @@\n a\n-b\n+c\n", "a\nb\n"},
      {"@@ -1 +1,2 @@\n a\n+b\n", "a\n"},
      {"@@ -1,2 +1 @@\n a\n-b\n", "a\nb\n"},
      {"@@ -0,0 +1 @@\n+a\n", ""},
      {"@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", "a"}};
  for (const auto& [hunk, text] : cases) {
    EXPECT_FALSE(is_applied(patch_of(hunk), text)) << hunk;
    EXPECT_TRUE(is_applied(patch_of(hunk), outcome(hunk, text))) << hunk;
  }
  EXPECT_FALSE(is_applied(patch_of("@@ -1,2 +1 @@\n a\n-b\n"), "a\nreworded\n"));
}

TEST(UnifiedDiff, Paths) {
  const auto path = [](const std::string& before, const std::string& after) {
    const std::string hunk = before == "/dev/null" ? "@@ -0,0 +1 @@\n+b\n" : "@@ -1 +1 @@\n-a\n+b\n";
    return parse_unified_diff("--- " + before + "\n+++ " + after + "\n" + hunk).at(0).path;
  };
  EXPECT_EQ(path("old/p/x y.py\t2026-01-01", "new/p/x y.py\t2026-01-02"), "p/x y.py");
  EXPECT_EQ(path("p/x.py.orig", "./p/x.py"), "p/x.py");
  EXPECT_EQ(path("/dev/null", R"("b/\303\251.py")"), "é.py");
  EXPECT_THROW(path("a/../x", "b/../x"), Error);
  EXPECT_THROW(path("/x", "/x"), Error);
  EXPECT_THROW(path("a/x", "/dev/null"), Error);
}

TEST(UnifiedDiff, ANewFileIsOneHunkOfAddedLines) {
  EXPECT_THROW(patch_of("@@ -0,0 +1 @@\n+a\n@@ -7 +7 @@\n-b\n+c\n"), Error);
}

TEST(UnifiedDiff, RefusesWhatItWouldLose) {
  const std::string good = "@@ -1 +1 @@\n-a\n+b\n";
  for (const char* rest :
       {"+c\n", "\n+c\n", "rename from y\n", "Binary files y and z differ\n", "old mode 100644\n",
        "Only in new: y.py\n", "@@ -1,2 +1 @@\n-a\n", "@@ nonsense\n", "text\n@@ -1 +1 @@\n-a\n+b\n"}) {
    EXPECT_THROW(patch_of(good + rest), Error) << rest;
  }
  EXPECT_EQ(patch_of(good + "-- \n2.39.5\n").hunks.size(), 1U);
  EXPECT_THROW(parse_unified_diff("just words\n"), Error);
}

}  // namespace
}  // namespace truewheel
