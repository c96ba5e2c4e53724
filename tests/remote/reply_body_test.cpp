#include "remote/http/reply_body.h"

#include <gtest/gtest.h>

#include "base/errors/error.h"

namespace truewheel {
namespace {

TEST(ReplyBody, AContentRangeMustLieInsideItsFile) {
  const ContentRange range = parse_content_range("bytes 100-199/500").value_or(ContentRange{});
  EXPECT_EQ(range.start, 100U);
  EXPECT_EQ(range.end, 200U);
  EXPECT_EQ(range.total, 500U);
  EXPECT_EQ(parse_content_range("Bytes 0-0/*").value_or(range).total, std::nullopt);
  for (const char* text : {"", "bytes */5", "bytes 3-2/5", "bytes 0-5/5", "items 0-1/5", "bytes 0-1/x",
                           "bytes 0-18446744073709551615/*"}) {
    EXPECT_FALSE(parse_content_range(text)) << text;
  }
}

TEST(ReplyBody, AStreamCutAnywhereIsNoBody) {
  using namespace std::string_literals;
  const std::string stream = "\x1f\x8b\x08\0\0\0\0\0\x02\x03\x4b\x4c\x4a\x06\0\xc2\x41\x24\x35\x03\0\0\0"s;
  EXPECT_EQ(decompress_body(stream + stream, "GZIP", 6), "abcabc");
  EXPECT_THROW(decompress_body(stream + stream, "gzip", 5), Error);
  for (size_t size = 1; size < stream.size(); ++size) {
    EXPECT_FALSE(decompress_body(stream.substr(0, size), "gzip", 6)) << size;
    EXPECT_FALSE(decompress_body(stream + stream.substr(0, size), "gzip", 6)) << size;
  }
}

TEST(ReplyBody, XmlIsNotAWebPage) {
  for (const char* text : {"\r\n<!DOCTYPE HTML>", "<HTML lang=en>", "<?xml version='1.0'?><html>", "<meta name=a>"}) {
    EXPECT_TRUE(is_web_page(text)) << text;
  }
  for (const char* text : {"", "<metadata>", "<?xml version='1.0'?><repomd>", "Name: a\n\n<html>", "PK\3\4<html>"}) {
    EXPECT_FALSE(is_web_page(text)) << text;
  }
}

}  // namespace
}  // namespace truewheel
