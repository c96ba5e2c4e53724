#include <gtest/gtest.h>

#include "base/errors/error.h"
#include "remote/index/dockerfile.h"
#include "remote/index/page.h"

namespace truewheel {
namespace {

TEST(IndexPage, WhatIsWrittenReadsBack) {
  const ListedFile file{.name = "a<b>.whl",
                        .url = "https://user:secret@host/a%3Cb%3E.whl?x=1&y='2'",
                        .hash = {"sha256", "ab"},
                        .requires_python = ">=3,<4",
                        .yanked = "\"><a href=\"x.whl\">",
                        .metadata = ListedHash{"sha256", "cd"}};
  const std::vector<ListedFile> read = parse_html_page(html_page({file}), "https://elsewhere/");
  ASSERT_EQ(read.size(), 1U);
  EXPECT_EQ(read[0].name, file.name);
  EXPECT_EQ(read[0].url, "https://host/a%3Cb%3E.whl?x=1&y='2'");
  EXPECT_EQ(read[0].requires_python, file.requires_python);
  EXPECT_EQ(read[0].yanked, file.yanked);
  EXPECT_EQ(read[0].metadata->text(), "sha256=cd");
}

TEST(IndexPage, APageCutAnywhereGivesWholeLinksOrNone) {
  const std::string page = "<base href='/f/'><!-- x --><style>a</style><a href=\"&#xe9;.whl#sha256=ab\" data-yanked>";
  for (size_t size = 0; size < page.size(); ++size) {
    EXPECT_TRUE(parse_html_page(page.substr(0, size), "http://host/p/").empty()) << size;
  }
  EXPECT_EQ(parse_html_page(page, "http://host/p/").at(0).link(), "http://host/f/%C3%A9.whl#sha256=ab");
}

TEST(IndexPage, ACutShowsWhereverItLosesALink) {
  const std::string page = html_page({{.name = "a", .url = "http://host/a"}, {.name = "b", .url = "http://host/b"}});
  for (size_t size = page.find("<html>") + 1; size < page.find("</body>"); ++size) {
    EXPECT_TRUE(is_cut_html_page(page.substr(0, size), false)) << size;
  }
  EXPECT_FALSE(is_cut_html_page(page, false));
  EXPECT_TRUE(is_cut_html_page("<a href=a>a</a><a href=b>b", false));
}

TEST(IndexPage, LooseHtmlIsNotTakenForACut) {
  for (const char* page : {"", "<a href=a>a</a>\n", "<a href=a><a href=b>", "<BODY>1 < 2</BODY >", "<html></html><"}) {
    EXPECT_FALSE(is_cut_html_page(page, false)) << page;
  }
  EXPECT_FALSE(is_cut_html_page("<html><body><a href=a>a</a><a href=b>b", true));
  EXPECT_TRUE(is_cut_html_page("<a href=a>a</a><a href=", true));
}

TEST(IndexPage, TheLimitIsOnTheLinkAsItIsPassedOn) {
  const std::string base = "http://host/";
  const auto anchor = [](const std::string& link) { return fmt::format("<a href='{}'>", link); };
  const std::string longest(8192 - base.size(), 'x');
  const std::vector<ListedFile> files = parse_html_page(anchor(longest), base);
  EXPECT_EQ(parse_html_page(html_page(files), "http://elsewhere/").at(0).link(), base + longest);

  EXPECT_THROW(parse_html_page(anchor(longest + "x"), base), Error);
  EXPECT_THROW(parse_html_page(anchor("a" + std::string(3000, ' ') + ".whl"), base), Error);
  const std::string hashed = R"({"files": [{"hashes": {"md5": "ab"}, "url": ")" + longest + R"("}]})";
  EXPECT_THROW(parse_json_page(hashed, base), Error);
}

TEST(IndexPage, AMalformedHashIsEscapedOnce) {
  const std::vector<ListedFile> files =
      parse_json_page(R"({"files": [{"hashes": {"md5": "<%"}, "url": "a.whl"}]})", "http://host/");
  EXPECT_EQ(files.at(0).link(), "http://host/a.whl#md5=%3c%");
  EXPECT_EQ(parse_html_page(html_page(files), "http://host/").at(0).link(), files.at(0).link());
}

TEST(IndexPage, AFileNameCannotLeaveItsFolder) {
  EXPECT_TRUE(parse_json_page(R"({"files": [{"filename": "../a-1.zip", "url": "a"}]})", "http://host/").empty());
}

TEST(Dockerfile, QuotesAndModifiers) {
  const BuildArguments build("ARG A='$x y' B=\"$A\\\"\" C=a\\ b EMPTY=\nARG D=${EMPTY:-${C}}${A:+!}\\", {});
  EXPECT_EQ(build.expand("$A|$B|$C|${EMPTY}|$"), "$x y|$x y\"|a b||$");
  EXPECT_EQ(build.expand("$D"), "a b!");
  EXPECT_THROW(build.expand("${A"), Error);
  EXPECT_THROW(build.expand("${A%y}"), Error);
}

TEST(Dockerfile, StagesThatDisagreeNeedAChoice) {
  const std::string text = "FROM a\nARG V=1\nFROM b\nARG V=2\n";
  EXPECT_THROW(BuildArguments(text, {}).expand("$V"), Error);
  EXPECT_EQ(BuildArguments(text, {{"V", "3"}}).expand("$V"), "3");
}

TEST(Dockerfile, ValuesCannotGrowWithoutEnd) {
  std::string text = "ARG V0=x\n";
  for (int i = 0; i < 64; ++i) text += fmt::format("ARG V{0}=$V{1}$V{1}\n", i + 1, i);
  EXPECT_THROW(BuildArguments(text, {}).expand("$V64"), Error);
}

}  // namespace
}  // namespace truewheel
