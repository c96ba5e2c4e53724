#include <gmock/gmock.h>

#include "formats/python/metadata.h"
#include "formats/python/record.h"
#include "formats/python/requirement.h"
#include "formats/python/wheel_name.h"

namespace truewheel {
namespace {

using testing::ElementsAre;

TEST(Metadata, KeepsWhatIsNotEdited) {
  Metadata metadata("A: 1\r\ntag: x\r\nB: 2\r\n  more\r\nTag: y\r\n\r\nTag: body\n");
  EXPECT_THAT(metadata.values("Tag"), ElementsAre("x", "y"));
  EXPECT_EQ(metadata.value("b"), "2 more");
  metadata.set("Tag", {"z"});
  EXPECT_EQ(metadata.text(), "A: 1\r\nTag: z\r\nB: 2\r\n  more\r\n\r\nTag: body\n");
}

TEST(Metadata, EndsWherePythonsParserEndsIt) {
  const Metadata metadata("From x\nA:  1 \r  2 \rb: 3\na: 4\nC : 5\nD: 6\n");
  EXPECT_THAT(metadata.names(), ElementsAre("A", "b"));
  EXPECT_THAT(metadata.exact_values("a"), ElementsAre("1 \r  2 ", "4"));
  EXPECT_EQ(metadata.body(), "C : 5\nD: 6\n");
}

TEST(Record, QuotesAsCsvDoes) {
  const std::string text = record_text({{"a,\"b\"", "sha256=x", "1"}, {"RECORD"}});
  EXPECT_EQ(text, "\"a,\"\"b\"\"\",sha256=x,1\r\nRECORD,,\r\n");
  EXPECT_EQ(record_text(parse_record(text)), text);
}

TEST(Requirement, HasANameExtrasAVersionAndAMarker) {
  const Requirement requirement =
      parse_requirement("CUDA_Toolkit [cudart, nvRTC] (==13.2) ; 'A_b' == extra or extra=='c'");
  EXPECT_EQ(requirement.name, "cuda-toolkit");
  EXPECT_THAT(requirement.extras, ElementsAre("cudart", "nvrtc"));
  EXPECT_EQ(requirement.specifier, "==13.2");
  EXPECT_THAT(extras_in_marker(requirement.marker), ElementsAre("a-b", "c"));
  EXPECT_ANY_THROW(parse_requirement("torch 2.0"));
}

TEST(WheelName, SurvivesARoundTrip) {
  const std::string name = "p-1.0+cu12-7x-cp312.cp313-abi3-linux_x86_64.whl";
  EXPECT_EQ(parse_wheel_name(name).file_name(), name);
  for (const char* bad : {"p-1.0.whl", "p-1-a-b-c.zip", "p--a-b-c.whl", "p-1-a-b-c..whl"}) {
    EXPECT_ANY_THROW(parse_wheel_name(bad));
  }
}

}  // namespace
}  // namespace truewheel
