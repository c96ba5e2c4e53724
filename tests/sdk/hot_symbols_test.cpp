#include <gmock/gmock.h>

#include "sdk/hot_symbols/library_functions.h"
#include "sdk/hot_symbols/spellings.h"

namespace truewheel {
namespace {

/// Whether a profile's `spelling` finds `symbol` alone, in a library that has `neighbour` too.
bool finds_only(const std::string& spelling, const std::string& symbol, const std::string& neighbour = "other") {
  const std::vector<FunctionSymbol> symbols{{symbol, 16, 16}, {neighbour, 32, 16}};
  return LibraryFunctions(symbols).find(spelling).symbols == std::vector{symbol};
}

TEST(ProfileNames, ReturnTypesAndParametersMayBeLeftOut) {
  EXPECT_TRUE(finds_only("ns::fp<int>", "_ZN2ns2fpIiEEPFviET_.isra.0", "_ZN2ns2fpIlEEPFviET_"));
  EXPECT_TRUE(finds_only("void (*ns::fp<int>(int))(int) [clone .part.0]", "_ZN2ns2fpIiEEPFviET_", "_ZN2ns2fpIiEEvv"));
  EXPECT_TRUE(finds_only("f<1>", "_Z1fILi1EENSt9enable_ifIXltT_Li2EEvE4typeEv", "_Z1fILi2EEvv"));
  EXPECT_TRUE(finds_only("A::get() const", "_ZNK1A3getEv", "_ZN1A3getEv"));
  EXPECT_TRUE(finds_only("g<std::vector<int, std::allocator<int>>>", "_Z1gISt6vectorIiSaIiEEEvv", "_Z1gIiEvv"));
}

TEST(ProfileNames, OperatorsAreNotBrackets) {
  EXPECT_TRUE(finds_only("A::operator<< <int>", "_ZN1AlsIiEEvT_", "_ZN1AltIiEEvT_"));
  EXPECT_TRUE(finds_only("A::operator->", "_ZN1AptEv", "_ZN1AgtEi"));
  EXPECT_TRUE(finds_only("A::operator char const*", "_ZN1AcvPKcEv", "_ZN1AcvcEv"));
  EXPECT_TRUE(finds_only("operator new[]", "_Znam", "_Znwm"));
  EXPECT_TRUE(finds_only("A::operator+=", "_ZN1ApLEi", "_ZN1AplEi"));
}

TEST(ProfileNames, LambdasAndThunks) {
  for (const char* spelling : {"f(int)::{lambda()#1}::operator()", "f::{lambda()#1}::operator() const"}) {
    EXPECT_TRUE(finds_only(spelling, "_ZZ1fiENKUlvE_clEv", "_ZZ1fiENKUlvE0_clEv")) << spelling;
  }
  EXPECT_TRUE(finds_only("A::v", "_ZN1A1vEv", "_ZThn16_N1A1vEv"));
  EXPECT_TRUE(finds_only("non-virtual thunk to A::v", "_ZThn16_N1A1vEv", "_ZN1A1vEv"));
}

TEST(ProfileNames, CutAtTheFirstParenthesis) {
  EXPECT_TRUE(finds_only("A::operator", "_ZNK1AclEi", "_ZN1AplEi"));
  EXPECT_TRUE(finds_only("std::function<void ", "_ZNKSt8functionIFviEEclEi"));
  EXPECT_TRUE(finds_only("std::function<unsigned long", "_ZNKSt8functionIFmiEEclEi", "_ZNKSt8functionIFliEEclEi"));
}

TEST(ProfileNames, ManglingsOfAnotherBuild) {
  EXPECT_TRUE(finds_only("_Z1fIP13__va_list_tagEvT_", "_Z1fISt9__va_listEvT_"));
  EXPECT_FALSE(finds_only("_Z1fIcEvT_", "_Z1fIiEvT_", "_Z1fIlEvT_"));
  EXPECT_TRUE(finds_only("_ZN1m1f17h0123456789abcdefE", "_ZN1m1f17hfedcba9876543210E.llvm.77"));
  EXPECT_TRUE(finds_only("f.lto_priv.0", "f.constprop.1.isra.0", "f_g"));
  EXPECT_TRUE(finds_only("main.f", "main.f", "main.g"));
}

TEST(ProfileNames, ANameOfTooManyFunctionsNamesNone) {
  std::vector<FunctionSymbol> symbols;
  for (uint64_t i = 0; i <= most_functions_of_a_name; ++i) symbols.push_back({"_Z1f" + std::string(i + 1, 'i'), i, 1});
  EXPECT_TRUE(LibraryFunctions(symbols).find("f").symbols.empty());
  EXPECT_THAT(LibraryFunctions(symbols).find("f(int, int)").symbols, testing::ElementsAre("_Z1fii"));
}

TEST(ProfileNames, AFilesStem) {
  EXPECT_EQ(library_stem("/a/libopenblasp-r0-1a2b3c4d.3.21.so"), "libopenblasp-r0.3.21");
  EXPECT_EQ(library_stem("libLLVM-14.so.1 (deleted)"), "libLLVM-14");
  EXPECT_EQ(library_stem("_core.abi3.so"), "_core");
}

}  // namespace
}  // namespace truewheel
