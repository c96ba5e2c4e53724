#include <gmock/gmock.h>

#include "base/json/json.h"

namespace truewheel {
namespace {

TEST(Json, DepthIsBoundedButBracketsInStringsDoNotCount) {
  EXPECT_ANY_THROW(parse_json(std::string(100, '[') + std::string(100, ']')));
  EXPECT_EQ(parse_json("\"\\\"" + std::string(100, '[') + "\"").get<std::string>().size(), 101);
}

}  // namespace
}  // namespace truewheel
