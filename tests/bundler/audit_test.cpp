#include <gmock/gmock.h>

#include "bundler/audit/audit.h"
#include "bundler/audit/metadata.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/plan/output_audit.h"
#include "tests/support/errors.h"
#include "tests/support/plain_wheels.h"

namespace truewheel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string_view> codes_of(const WheelContents& wheel, const AuditOptions& options = {}) {
  Findings findings;
  audit_metadata(wheel, findings);
  audit_binaries(wheel, plain_access(wheel), options, findings);
  std::vector<std::string_view> codes;
  for (const Finding& finding : findings.all()) codes.push_back(finding.kind().name);
  return codes;
}

ElfFile needing_version(const std::string& library, const std::string& version) {
  ElfFile elf = plain_module({library}, "$ORIGIN");
  elf.version_needs = {{.library = library, .version = version}};
  return elf;
}

std::string output_error(const WheelContents& input, const WheelContents& output,
                         Guarantee guarantee = Guarantee::nothing_new) {
  return error_of([&] { audit_output(input, plain_access(input), output, {.guarantee = guarantee}, {}); });
}

TEST(Audit, ASoundWheelHasNoFinding) {
  EXPECT_THAT(codes_of(plain_wheel({{"p/ext.so", needing_version("libc.so.6", "GLIBC_2.28")}})), IsEmpty());
}

TEST(Audit, EachUnmetNeedHasItsCode) {
  EXPECT_THAT(codes_of(plain_wheel({{"p/ext.so", plain_module({"liba.so"})}})), ElementsAre("library-missing"));
  EXPECT_THAT(codes_of(plain_wheel({{"p/ext.so", plain_module({"liba.so"})}, {"q/liba.so", plain_library()}})),
              ElementsAre("library-unreachable"));
  EXPECT_THAT(codes_of(plain_wheel({{"p/ext.so", plain_module({"liba.so"}, "$ORIGIN")},
                                    {"p/liba.so", plain_library()},
                                    {"q/plugin.so", plain_library({"liba.so"})}})),
              ElementsAre("needs-preload"));
  EXPECT_THAT(codes_of(plain_wheel({{"p/ext.so", plain_module({"libpython3.12.so.1.0"})}})),
              ElementsAre("libpython-needed"));
}

TEST(Audit, ATagMustBeEarned) {
  EXPECT_THAT(codes_of(plain_wheel({{"p/ext.so", needing_version("libc.so.6", "GLIBC_2.34")}})),
              ElementsAre("tag-unearned"));
  const WheelContents old = plain_wheel({{"p/ext.so", plain_module({"libmvec.so.1"})}}, "manylinux_2_17_x86_64");
  EXPECT_THAT(codes_of(old), ElementsAre("tag-unearned"));
  EXPECT_THAT(codes_of(old, {.manifest = {.exclude = {"libmvec.so.1"}}}), IsEmpty());

  WheelContents with_sibling = old;
  with_sibling.metadata += "Requires-Dist: kit\n";
  with_sibling.declarations =
      declarations_text({.siblings = {{.distribution = "kit", .dir = "kit", .libraries = {"libmvec*"}}}});
  EXPECT_THAT(codes_of(with_sibling), IsEmpty());
}

TEST(Audit, SymbolVersionsFollowTheLoader) {
  const auto codes_with = [](const ElfFile& library, const std::string& platform = "manylinux_2_28_x86_64") {
    return codes_of(plain_wheel({{"p/ext.so", needing_version("liba.so", "A_2")}, {"p/liba.so", library}}, platform));
  };
  ElfFile library = plain_library();
  EXPECT_THAT(codes_with(library), IsEmpty());
  library.dynamic.push_back({DT_VERDEF, 0});
  EXPECT_THAT(codes_with(library), ElementsAre("library-version"));
  library.version_definitions = {"A_1"};
  EXPECT_THAT(codes_with(library), ElementsAre("library-version"));
  EXPECT_THAT(codes_with(library, "musllinux_1_2_x86_64"), IsEmpty());
  library.version_definitions = {"A_1", "A_2"};
  EXPECT_THAT(codes_with(library), IsEmpty());

  ElfFile without_table = plain_library();
  without_table.dynamic = {{DT_STRSZ, 0}};
  EXPECT_THAT(codes_with(without_table), ElementsAre("library-version"));
}

TEST(Audit, AnOpenerIsPromisedAWayOnlyToWhatARepairDeclared) {
  WheelContents wheel = plain_wheel({{"p/ext.so", plain_module()}, {"q/liba.so", plain_library()}});
  wheel.members.front().dlopen_names = {"liba.so"};
  wheel.declarations = declarations_text({.libraries = {{.name = "liba.so", .member = "q/liba.so"}}});
  EXPECT_THAT(codes_of(wheel), ElementsAre("declared-unreachable"));
  wheel.declarations = declarations_text({.libraries = {{.name = "liba.so", .member = "q/liba.so", .injected = true}}});
  EXPECT_THAT(codes_of(wheel), ElementsAre("undeclared-dlopen"));
}

TEST(OutputAudit, AnErrorOfTheInputStopsOnlyAStrongerGuarantee) {
  const WheelContents wheel = plain_wheel({{"p/ext.so", plain_module({"liba.so"})}});
  EXPECT_EQ(output_error(wheel, wheel), "");
  EXPECT_THAT(output_error(wheel, wheel, Guarantee::earned_tags), HasSubstr("library-missing"));
  EXPECT_THAT(output_error(wheel, wheel, Guarantee::repaired), HasSubstr("library-missing"));
}

TEST(OutputAudit, AnOldErrorExcusesNoOtherOfItsCode) {
  const ElfFile too_new = needing_version("libc.so.6", "GLIBC_2.34");
  EXPECT_THAT(
      output_error(plain_wheel({{"p/ext.so", too_new}}), plain_wheel({{"p/ext.so", too_new}, {"p/liba.so", too_new}})),
      HasSubstr("`p/liba.so` needs"));
  EXPECT_THAT(output_error(plain_wheel({{"p/ext.so", plain_module({"liba.so"})}}),
                           plain_wheel({{"p/ext.so", plain_module({"libb.so"})}})),
              HasSubstr("libb.so"));
}

TEST(OutputAudit, ARepairReportsWhatItCannotRemove) {
  WheelContents wheel = plain_wheel({{"p/ext.so", plain_module()}});
  wheel.metadata = "Name: other\nVersion: 1.0\n";
  EXPECT_THAT(audit_output(wheel, plain_access(wheel), wheel, {.guarantee = Guarantee::repaired}, {}),
              ElementsAre(HasSubstr("METADATA says `other`")));
}

}  // namespace
}  // namespace truewheel
