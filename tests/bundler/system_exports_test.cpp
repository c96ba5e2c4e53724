#include "bundler/policy/system_exports.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "base/system/process.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

Target tabled_target(std::string_view architecture, Libc libc = Libc::glibc) {
  return {architecture_named(architecture), libc};
}

std::vector<std::string> tabled_places(const Target& target, std::string_view symbol) {
  std::vector<std::string> places;
  for (const SystemExport& place : system_exports(target, symbol)) {
    places.push_back(std::string(place.library) + (place.is_default ? "@@" : "@") + std::string(place.version));
  }
  return places;
}

/// What readelf says that the file defines: `name`, `name@VERSION` or `name@@VERSION`.
std::vector<std::string> definitions_by_readelf(const std::string& path) {
  const ProcessResult listing = run_process({"readelf", "--wide", "--dyn-syms", path});
  std::vector<std::string> definitions;
  for (const std::string_view line : split_lines(listing.output)) {
    const std::vector<std::string> words = split_list(line, " ");
    if (words.size() >= 8 && words[4] != "LOCAL" && parse_unsigned(words[words.size() - 2])) {
      definitions.push_back(words.back());
    }
  }
  return definitions;
}

void expect_tabled(const Target& target, const std::string& library, const std::string& path) {
  EXPECT_TRUE(has_export_table(target, library)) << library;
  size_t compared = 0;
  for (const std::string& definition : definitions_by_readelf(path)) {
    const std::vector<std::string> parts = split(definition, '@');
    const std::string version = parts.size() > 1 ? parts.back() : "";
    if (!version.empty() && !is_tabled_version(target, version)) continue;
    if (target.libc == Libc::musl && definition.starts_with("fts_")) continue;  // Debian's own addition.
    const std::vector<std::string> places = tabled_places(target, parts[0]);
    const bool is_hidden = parts.size() == 2;
    EXPECT_TRUE(contains(places, library + "@@" + version) || (is_hidden && contains(places, library + "@" + version)))
        << definition << " of " << path;
    ++compared;
  }
  EXPECT_GT(compared, 0U) << path;
}

void expect_libraries_tabled(const Target& target, const std::string& compiler, const std::vector<std::string>& more) {
  std::vector<std::string> libraries{"libc.so.6",     "libm.so.6",      "libpthread.so.0",
                                     "libdl.so.2",    "librt.so.1",     "libresolv.so.2",
                                     "libgcc_s.so.1", "libstdc++.so.6", "libatomic.so.1"};
  libraries.insert(libraries.end(), more.begin(), more.end());
  for (const std::string& library : libraries) {
    expect_tabled(target, library, std::string(trim(run_process({compiler, "-print-file-name=" + library}).output)));
  }
}

TEST(SystemExports, HoldAllThatThisMachinesLibrariesDefine) {
  expect_libraries_tabled({&host_architecture(), Libc::glibc}, "gcc", {"libz.so.1"});
  expect_tabled({&host_architecture(), Libc::musl}, "libc.so", loader_path(host_architecture(), Libc::musl));
}

TEST(SystemExports, HoldAllThatTheCrossCompilersLibrariesDefine) {
  const std::string libc(trim(run_process({"aarch64-linux-gnu-gcc", "-print-file-name=libc.so.6"}).output));
  if (libc == "libc.so.6") GTEST_SKIP() << "this system's cross compiler has no libraries";
  expect_libraries_tabled(tabled_target("aarch64"), "aarch64-linux-gnu-gcc", {"ld-linux-aarch64.so.1"});
}

TEST(SystemExports, ListsEveryLibraryThatEverHadAName) {
  EXPECT_THAT(
      tabled_places(tabled_target("aarch64"), "dlopen"),
      testing::UnorderedElementsAre("libdl.so.2@@GLIBC_2.17", "libc.so.6@@GLIBC_2.17", "libc.so.6@@GLIBC_2.34"));
  EXPECT_THAT(tabled_places(tabled_target("x86_64"), "clock_gettime"), testing::Contains("librt.so.1@@GLIBC_2.2.5"));
  EXPECT_THAT(tabled_places(tabled_target("x86_64"), "sys_errlist"), testing::Contains("libc.so.6@GLIBC_2.4"));
  EXPECT_THAT(tabled_places(tabled_target("x86_64"), "__aeabi_memcpy"), testing::IsEmpty());
}

TEST(SystemExports, KnowsWhereItsKnowledgeEnds) {
  const Target target = tabled_target("x86_64");
  EXPECT_TRUE(has_export_table(target, "ld-linux-x86-64.so.2"));
  EXPECT_FALSE(has_export_table(target, "libGL.so.1"));
  EXPECT_FALSE(has_export_table(tabled_target("ppc64"), "libz.so.1"));
  EXPECT_TRUE(is_tabled_version(target, "GLIBC_2.38"));
  EXPECT_FALSE(is_tabled_version(target, "GLIBC_2.99"));
  EXPECT_FALSE(is_tabled_version(target, "GLIBC_PRIVATE"));
}

TEST(SystemExports, MuslHasNoVersionsAndNoCompilerLibraries) {
  const Target target = tabled_target("riscv64", Libc::musl);
  for (const char* name : {"libc.musl-riscv64.so.1", "ld-musl-riscv64.so.1", "libm.so.6", "libz.so.1"}) {
    EXPECT_TRUE(has_export_table(target, name)) << name;
  }
  EXPECT_FALSE(has_export_table(target, "libstdc++.so.6"));
  EXPECT_THAT(tabled_places(target, "statx"), testing::ElementsAre("libc.so@@"));
  EXPECT_THAT(tabled_places(target, "fopen64"), testing::ElementsAre("libc.so@@"));
  EXPECT_EQ(first_musl_with(target, "statx"), "1.2.5");
  EXPECT_EQ(first_musl_with(target, "malloc"), std::nullopt);
  EXPECT_EQ(first_musl_with(tabled_target("i686", Libc::musl), "__time64"), "1.2.0");
}

}  // namespace
}  // namespace truewheel
