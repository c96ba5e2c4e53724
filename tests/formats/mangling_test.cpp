#include "formats/elf/mangling.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace truewheel {
namespace {

TEST(Mangling, AQualifiedNameEndsBeforeTheParameters) {
  const struct {
    std::string_view symbol;
    std::string_view name;
    bool is_whole;
  } cases[] = {
      {"strlen", "strlen", true},
      {"_Z1fi", "f", true},
      {"_Z1f1A", "f", true},
      {"_ZNK3c104cuda5checkEv", "c10::cuda::check", true},
      {"_ZN1a4nameB5cxx11Ev", "a::name", true},
      {"_ZN1a1BC2Ei", "a::B::B", true},
      {"_ZN1a1BD1Ev", "a::B::", false},
      {"_ZN1a1BplERKS0_", "a::B::", false},
      {"_ZN1a1BIiE1fEv", "a::B", false},
      {"_ZTVN1a1BE", "a::B", false},
      {"_ZNSt6vectorIiE5clearEv", "std::vector", false},
      {"_Znwm", "", false},
      {"_ZN99999999999999999999999a", "", false},
  };
  for (const auto& [symbol, name, is_whole] : cases) {
    EXPECT_EQ(qualified_name(symbol).text, name) << symbol;
    EXPECT_EQ(qualified_name(symbol).is_whole, is_whole) << symbol;
  }
}

TEST(Mangling, BothStringAbisReadTheSame) {
  EXPECT_EQ(readable_symbol("_Z1fSt6vectorISsSaISsEE"), "f(std::vector<std::string, std::allocator<std::string>>)");
  EXPECT_EQ(readable_symbol("_Z1fSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS5_EE"),
            readable_symbol("_Z1fSt6vectorISsSaISsEE"));
}

TEST(Mangling, ASymbolThatDoublesAtEachStepStaysMangled) {
  std::string symbol = "_Z1f1AIiiE";
  for (const char earlier : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    symbol += fmt::format("S_IS{0}_S{0}_E", earlier);
  }
  EXPECT_EQ(readable_symbol(symbol), symbol);
}

}  // namespace
}  // namespace truewheel
