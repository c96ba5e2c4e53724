#include <gmock/gmock.h>

#include "bundler/manifest/gpu_targets.h"
#include "bundler/manifest/variables.h"
#include "formats/python/metadata.h"
#include "formats/python/record.h"
#include "formats/python/requirement.h"
#include "formats/python/wheel_name.h"
#include "base/json/json.h"

namespace truewheel {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(GpuTargets, AreWholeTargets) {
  EXPECT_THAT(gpu_targets_in("Kernels.so-000-gfx90a-xnack+.hsaco"), ElementsAre("gfx90a"));
  EXPECT_THAT(gpu_targets_in("gfx90878.db"), ElementsAre("gfx908"));
  EXPECT_THAT(gpu_targets_in("gfx1030_36.HIP.fdb.txt"), ElementsAre("gfx1030"));
  EXPECT_THAT(gpu_targets_in("x_gfx10-3-generic.co"), ElementsAre("gfx103x"));
  EXPECT_THAT(gpu_targets_in("TensileLibrary_fallback.dat"), IsEmpty());
  EXPECT_TRUE(any_gpu_target_matches(gpu_targets_in("amd-gfx110x/a.aks2"), "gfx1100"));
  EXPECT_FALSE(any_gpu_target_matches({"gfx90a"}, "gfx908"));
  EXPECT_THAT(parse_gpu_targets(" GFX90a:xnack+;gfx1100; "), ElementsAre("gfx90a", "gfx1100"));
  for (const char* bad : {"", "sm_90", "gfx90", "gfx90a1"}) EXPECT_ANY_THROW(parse_gpu_targets(bad)) << bad;
}

TEST(Variables, HaveDefaultsAndAnEscape) {
  setenv("TRUEWHEEL_TEST_SET", "${a}", 1);
  EXPECT_EQ(expand_variables("${TRUEWHEEL_TEST_UNSET:-${TRUEWHEEL_TEST_SET}/x}/$${y}$z"), "${a}/x/${y}$z");
  EXPECT_ANY_THROW(expand_variables("${TRUEWHEEL_TEST_UNSET}"));
  EXPECT_ANY_THROW(expand_variables("${TRUEWHEEL_TEST_SET"));
}

TEST(Metadata, KeepsWhatIsNotEdited) {
  Metadata metadata("A: 1\r\ntag: x\r\nB: 2\r\n  more\r\nTag: y\r\n\r\nTag: body\n");
  EXPECT_THAT(metadata.values("Tag"), ElementsAre("x", "y"));
  EXPECT_EQ(metadata.value("b"), "2 more");
  metadata.set("Tag", {"z"});
  EXPECT_EQ(metadata.text(), "A: 1\r\nTag: z\r\nB: 2\r\n  more\r\n\r\nTag: body\n");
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

TEST(Json, DepthIsBoundedButBracketsInStringsDoNotCount) {
  EXPECT_ANY_THROW(parse_json(std::string(100, '[') + std::string(100, ']')));
  EXPECT_EQ(parse_json("\"\\\"" + std::string(100, '[') + "\"").get<std::string>().size(), 101);
}

}  // namespace
}  // namespace truewheel
