#include <gtest/gtest.h>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/machine/package_names.h"
#include "remote/rpm/capability.h"
#include "tests/support/errors.h"

namespace truewheel {
namespace {

Capability capability(const std::string& text) {
  return parse_boolean_dependency("(" + text + ")").capability;
}

TEST(RpmVersion, OrdersAsRpmDoes) {
  const std::vector<std::string> ascending =
      split("a 1~rc1 1 1^git2 1a 1.0-2 1.0-10 1.9 1.010 99999999999999999999 1:0", ' ');
  for (size_t i = 0; i < ascending.size(); ++i) {
    for (size_t j = 0; j < ascending.size(); ++j) {
      const int order = compare_rpm_versions(parse_rpm_version(ascending[i]), parse_rpm_version(ascending[j]));
      EXPECT_EQ(order <=> 0, i <=> j) << ascending[i] << " and " << ascending[j];
    }
  }
  EXPECT_EQ(compare_rpm_versions(parse_rpm_version("1_02"), parse_rpm_version("0:1.2-7")), 0);
}

TEST(RpmCapability, RangesOverlap) {
  EXPECT_TRUE(overlaps(capability("a"), capability("a > 9")));
  EXPECT_TRUE(overlaps(capability("a = 1-3"), capability("a = 1")));
  EXPECT_TRUE(overlaps(capability("a = 1"), capability("a > 1-3")));
  EXPECT_TRUE(overlaps(capability("a >= 1"), capability("a <= 1")));
  EXPECT_FALSE(overlaps(capability("a = 1-3"), capability("a > 1")));
  EXPECT_FALSE(overlaps(capability("a = 1:1"), capability("a < 2")));
  EXPECT_FALSE(overlaps(capability("a"), capability("b")));
}

TEST(RpmDependency, NamesKeepTheirOwnParentheses) {
  const Dependency parsed = parse_boolean_dependency("((perl(x) >= 2 or libz.so.1()(64bit)) if b else c)");
  ASSERT_EQ(parsed.operands.size(), 3U);
  EXPECT_EQ(parsed.operands[0].operands.at(0).capability.text(), "perl(x) >= 2");
  EXPECT_EQ(parsed.operands[0].operands.at(1).capability.text(), "libz.so.1()(64bit)");
}

TEST(RpmDependency, DamageIsAnError) {
  const std::string whole = "((a >= 2 and b) or c)";
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(parse_boolean_dependency(whole.substr(0, size)), Error);
  }
  EXPECT_THROW(parse_boolean_dependency("(a and b or c)"), Error);
  EXPECT_THROW(parse_boolean_dependency(std::string(100000, '(')), Error);
}

TEST(RpmDependency, TooDeepNamesTheLimit) {
  const auto nested = [](size_t depth) { return std::string(depth, '(') + "a" + std::string(depth, ')'); };
  EXPECT_EQ(parse_boolean_dependency(nested(32)).capability.name, "a");
  for (const size_t depth : {33, 100000}) {
    EXPECT_TRUE(has_text(error_of([&] { parse_boolean_dependency(nested(depth)); }), "nested more than 32 deep"));
  }
}

TEST(WellKnownPackages, FollowTheSonamesNumber) {
  EXPECT_TRUE(has_text(well_known_package_hint("libgfortran.so.5").value(), "`libgfortran5` (apt)"));
  EXPECT_TRUE(has_text(well_known_package_hint("libcrypto.so.1.1").value(), "`libssl1.1` (apt)"));
  EXPECT_FALSE(well_known_package_hint("libnumax.so.1"));
}

}  // namespace
}  // namespace truewheel
