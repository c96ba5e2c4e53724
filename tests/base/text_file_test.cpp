#include <gmock/gmock.h>

#include "base/system/text_file.h"
#include "tests/support/errors.h"

namespace truewheel {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;

TEST(TextFile, LosesItsMarkAndHasOneKindOfLineEnd) {
  EXPECT_EQ(decode_text("\xEF\xBB\xBFx\r\ny\rz\n"), "x\ny\nz\n");
  EXPECT_EQ(decode_text(""), "");
}

TEST(TextFile, AnotherEncodingIsRefusedByName) {
  for (const std::string_view bytes : {"\xFF\xFEx\0y\0"sv, "\xFE\xFF\0x\0y"sv, "x\0y\0"sv, "\0x\0y"sv}) {
    EXPECT_THAT(error_of([&] { decode_text(bytes); }), HasSubstr("UTF-16"));
  }
  for (const std::string_view bytes : {"\xFF\xFE\0\0x\0\0\0"sv, "\0\0\xFE\xFF\0\0\0x"sv, "x\0\0\0"sv}) {
    EXPECT_THAT(error_of([&] { decode_text(bytes); }), HasSubstr("UTF-32"));
  }
  EXPECT_THAT(error_of([] { decode_text("a\r\ncaf\xE9\n"); }), HasSubstr("line 2 is not UTF-8"));
}

TEST(TextFile, AQuotedLineKeepsItsBytes) {
  EXPECT_EQ(decode_text("\xEF\xBB\xBF+x\ry\xE9\r\n", TextKind::quotation), "+x\ry\xE9\n");
  EXPECT_EQ(decode_text("-x\r+y\r", TextKind::quotation), "-x\n+y\n");
}

}  // namespace
}  // namespace truewheel
