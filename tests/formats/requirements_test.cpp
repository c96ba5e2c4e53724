#include <gmock/gmock.h>

#include "formats/python/marker.h"
#include "formats/python/specifier.h"

namespace truewheel {
namespace {

TEST(Marker, IsOpenWhereTheFactsAre) {
  const MarkerVariables known{{"python_version", {"3.9", "3.12"}}, {"os_name", {"posix"}}};
  EXPECT_EQ(evaluate_marker("", known), Truth::yes);
  EXPECT_EQ(evaluate_marker("python_version>='3.9'", known), Truth::yes);
  EXPECT_EQ(evaluate_marker("python_version>='3.10'", known), Truth::open);
  EXPECT_EQ(evaluate_marker("platform_release > '5' and os.name == 'nt'", known), Truth::no);
  EXPECT_EQ(evaluate_marker("platform_release > '5' or os_name == 'nt'", known), Truth::open);
}

TEST(Marker, RulesNothingOutWhenItCannotBeRead) {
  for (const std::string& marker : std::vector<std::string>{"os_name ==", "(os_name == 'nt'", "os_name == 'nt' x",
                                                            "os_name == 'nt", std::string(100000, '(')}) {
    EXPECT_EQ(evaluate_marker(marker, {{"os_name", {"posix"}}}), Truth::open) << marker;
  }
}

TEST(Specifier, RulesNothingOutWhenItCannotBeRead) {
  EXPECT_TRUE(specifier_allows("@ https://example.org/a.whl", "1.0"));
  EXPECT_TRUE(specifier_allows("==1.0", "unknown"));
  EXPECT_FALSE(specifier_allows("==1.0", "1.1"));
}

}  // namespace
}  // namespace truewheel
