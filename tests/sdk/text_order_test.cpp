#include "sdk/text_order/text_order.h"

#include <gmock/gmock.h>

#include "base/errors/error.h"
#include "sdk/text_order/link_map.h"

namespace truewheel {
namespace {

using testing::ElementsAre;

std::string ordering_file(const std::vector<ListedFunction>& functions, Linker linker) {
  std::string text;
  stream_ordering_file(functions, linker, [&](std::string_view piece) { text += piece; });
  return text;
}

TEST(FunctionList, RefusesWhatALinkerScriptWouldReadAsSyntax) {
  for (const char* text : {"a b", "f*", "f) }", "a\"b", "ns::f()", "", "# only a comment\n"}) {
    EXPECT_THROW(parse_function_list(text), Error) << text;
  }
}

TEST(FunctionList, KeepsCloneSuffixesAndDropsRepeats) {
  EXPECT_EQ(ordering_file(parse_function_list("f.isra.0\ng # hot\nf.isra.0"), Linker::lld), "f.isra.0\ng\n");
}

TEST(FunctionList, AListedConstructorVariantKeepsItsOwnPlace) {
  EXPECT_EQ(ordering_file(parse_function_list("_ZN1AC1Ev\nf"), Linker::lld), "_ZN1AC1Ev\n_ZN1AC2Ev\nf\n");
  EXPECT_EQ(ordering_file(parse_function_list("_ZN1AC1Ev\nf\n_ZN1AC2Ev"), Linker::lld), "_ZN1AC1Ev\nf\n_ZN1AC2Ev\n");
}

TEST(Placement, DiscardedAndMisplacedFunctionsDoNotCount) {
  const Placement placement = measure_placement(parse_function_list("early\na\ndropped\nb\nscripted"),
                                                " .text.dropped  0x0000 0x10 x.o\n"
                                                " *(.text.scripted)\n"
                                                " .text.a        0x1000 0x10 x.o\n"
                                                " .text.hot.b\n                0x1010 0x10 x.o\n"
                                                " .text.early    0x9000 0x20 x.o\n");
  EXPECT_EQ(placement.placed, 2);
  EXPECT_EQ(placement.misplaced, 1);
  EXPECT_EQ(placement.end - placement.start, 0x8020);
  EXPECT_THAT(placement.absent, ElementsAre("dropped", "scripted"));
}

}  // namespace
}  // namespace truewheel
