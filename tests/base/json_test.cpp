#include <gmock/gmock.h>

#include "base/json/json.h"

namespace truewheel {
namespace {

TEST(Json, DepthIsBoundedButBracketsInStringsDoNotCount) {
  EXPECT_ANY_THROW(parse_json(std::string(100, '[') + std::string(100, ']')));
  EXPECT_EQ(parse_json("\"\\\"" + std::string(100, '[') + "\"").get<std::string>().size(), 101);
}

TEST(Json, ControlCharactersAreEscapedAndReadBack) {
  const Json value = "é\xC2\x9B\x7F";
  EXPECT_EQ(json_text(value), "\"é\\u009b\\u007f\"\n");
  EXPECT_EQ(parse_json(json_text(value)), value);
}

}  // namespace
}  // namespace truewheel
