#include <gmock/gmock.h>

#include "bundler/plan/edit_plan.h"
#include "bundler/plan/linking.h"
#include "bundler/plan/repair_plan.h"
#include "formats/python/installed_path.h"
#include "tests/support/errors.h"
#include "tests/support/plain_wheels.h"

namespace truewheel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Plan repair_plan_of(const WheelContents& wheel, RepairOptions options = {}) {
  options.system.ldpaths = "";  // No folder of this machine is searched.
  SourceFiles sources;
  return plan_repair(wheel, plain_access(wheel), options, sources);
}

Plan edit_plan_of(const WheelContents& wheel, const EditOptions& options) {
  SourceFiles sources;
  return plan_edit(wheel, plain_access(wheel), options, sources);
}

TEST(RepairPlan, ASoundWheelGetsOnlyItsTag) {
  const Plan plan = repair_plan_of(plain_wheel(
      {{"p/ext.so", plain_module({"liba.so"}, "$ORIGIN")}, {"p/liba.so", plain_library()}}, "linux_x86_64"));
  EXPECT_THAT(plan.elf_edits, IsEmpty());
  EXPECT_THAT(plan.additions, IsEmpty());
  EXPECT_THAT(plan.output_name.platforms, ElementsAre("manylinux1_x86_64", "manylinux_2_5_x86_64"));
}

TEST(RepairPlan, ABuildPathGivesWayToAPathInTheWheel) {
  ElfFile module = plain_module({"liba.so", "libpython3.12.so.1.0"});
  module.runpath = "/nowhere/build:$ORIGIN/kept";
  const Plan plan = repair_plan_of(plain_wheel({{"p/ext.so", module}, {"q/liba.so", plain_library()}}));
  ASSERT_EQ(plan.elf_edits.size(), 1);
  const ElfEdit expected{.remove_needed = {"libpython3.12.so.1.0"}, .search_path = {{"$ORIGIN/kept", "$ORIGIN/../q"}}};
  EXPECT_EQ(plan.elf_edits[0].edit, expected);
}

TEST(RepairPlan, APathThatOnlyLosesEntriesKeepsItsTag) {
  ElfFile module = plain_module();
  module.runpath = "/nowhere/build:$ORIGIN";
  const ElfEdit expected{.search_path = std::vector<std::string>{"$ORIGIN"}, .as_runpath = true};
  EXPECT_EQ(repair_plan_of(plain_wheel({{"p/ext.so", module}})).elf_edits.at(0).edit, expected);
}

TEST(RepairPlan, EveryMissingLibraryIsReported) {
  const std::string error =
      error_of([] { repair_plan_of(plain_wheel({{"p/ext.so", plain_module({"libgone1.so", "libgone2.so"})}})); });
  EXPECT_THAT(error, HasSubstr("`libgone1.so`, `libgone2.so` could not"));
}

TEST(RepairPlan, AnExclusionIsKeptInTheWheel) {
  const WheelContents wheel = plain_wheel({{"p/ext.so", plain_module({"libcuda.so.1"})}});
  const Plan plan = repair_plan_of(wheel, {.manifest = {.exclude = {"libcuda.so.1"}}});
  EXPECT_THAT(planned_contents(wheel, plan).declarations.value_or(""), HasSubstr("libcuda.so.1"));
}

TEST(Linking, AFolderThatWouldBeShadowedComesFirst) {
  const ElfFile module = plain_module({"liba.so"}, "$ORIGIN/old");
  Binary library{.kind = Binary::Kind::needed_library, .member = "p.libs/liba.so"};
  const Binary binary{.elf = &module,
                      .member = "p/ext.so",
                      .search_path = {.entries = {"$ORIGIN/old"}},
                      .needs = {{.name = "liba.so", .supplier = Supplier::wheel, .binary = &library}}};
  const Manifest manifest;
  Problems problems;
  const Linking linking =
      plan_linking(binary, {}, {.manifest = manifest, .places = {installed_path("p/old/liba.so")}}, problems);
  EXPECT_THAT(*linking.edit.search_path, ElementsAre("$ORIGIN/../p.libs", "$ORIGIN/old"));
}

TEST(EditPlan, ALocalVersionRenamesTheFoldersThatHoldIt) {
  WheelContents wheel = plain_wheel({{"demo-1.0.data/platlib/ext.so", plain_module()}});
  wheel.archive.folders = {"demo-1.0.dist-info/"};
  const Plan plan = edit_plan_of(wheel, {.local_version = "cu13"});
  const WheelContents output = planned_contents(wheel, plan);
  EXPECT_EQ(output.metadata, "Name: demo\nVersion: 1.0+cu13\n");
  EXPECT_NE(output.find("demo-1.0+cu13.data/platlib/ext.so"), nullptr);
  EXPECT_EQ(plan.renamed("demo-1.0.dist-info/"), "demo-1.0+cu13.dist-info/");
  EXPECT_EQ(plan.affected, Affected::no_binary);
}

TEST(EditPlan, AWheelThatIsAsAskedIsKept) {
  const Plan plan = edit_plan_of(plain_wheel({}), {.local_version = "", .platforms = {"manylinux_2_28"}});
  EXPECT_TRUE(plan.keeps_input);
  EXPECT_EQ(plan.guarantee, Guarantee::earned_tags);
}

}  // namespace
}  // namespace truewheel
