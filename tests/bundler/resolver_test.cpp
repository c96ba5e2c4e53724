#include <gmock/gmock.h>

#include "bundler/resolve/resolver.h"
#include "tests/support/plain_wheels.h"

namespace truewheel {
namespace {

class Resolving : public testing::Test {
 protected:
  /// Who supplies `name` to `member`: a member's name, with a `?` when no search path leads there, or else "".
  std::string supplier_of(const std::string& member, const std::string& name) {
    const Need& found = need(member, name);
    return found.binary == nullptr ? "" : found.binary->member + (found.reached ? "" : "?");
  }

  const Need& need(const std::string& member, const std::string& name) {
    resolution.emplace(resolve_in_wheel(wheel, {architecture_named("x86_64"), libc}, manifest));
    const Binary* binary = *std::ranges::find(resolution->binaries, member, &Binary::member);
    return *std::ranges::find(binary->needs, name, &Need::name);
  }

  WheelContents wheel;
  Manifest manifest;
  Libc libc = Libc::glibc;
  std::optional<Resolution> resolution;
};

WheelContents wheel_with_helpers(const ElfFile& module) {
  return plain_wheel({{"p/ext.so", module},
                      {"p/lib/libhelp.so", plain_library({"libmore.so"})},
                      {"p/lib/libmore.so", plain_library()}});
}

TEST_F(Resolving, AnRpathIsInherited) {
  wheel = wheel_with_helpers(plain_module({"libhelp.so"}, "$ORIGIN/lib"));
  EXPECT_EQ(supplier_of("p/ext.so", "libhelp.so"), "p/lib/libhelp.so");
  EXPECT_EQ(supplier_of("p/lib/libhelp.so", "libmore.so"), "p/lib/libmore.so");
}

TEST_F(Resolving, ARunpathIsInheritedOnlyOnMusl) {
  ElfFile module = plain_module({"libhelp.so"});
  module.runpath = "$ORIGIN/lib";
  wheel = wheel_with_helpers(module);
  EXPECT_EQ(supplier_of("p/lib/libhelp.so", "libmore.so"), "p/lib/libmore.so?");
  libc = Libc::musl;
  EXPECT_EQ(supplier_of("p/lib/libhelp.so", "libmore.so"), "p/lib/libmore.so");
}

TEST_F(Resolving, ALoadedNameIsNotSearchedForAgain) {
  ElfFile module = plain_module({"libhelp.so", "libmore.so"});
  module.runpath = "$ORIGIN/lib";
  wheel = wheel_with_helpers(module);
  EXPECT_EQ(supplier_of("p/lib/libhelp.so", "libmore.so"), "p/lib/libmore.so");
}

TEST_F(Resolving, ANeedIsReachedOnlyIfItIsFromEveryRoot) {
  wheel = wheel_with_helpers(plain_module({"libhelp.so"}, "$ORIGIN/lib"));
  ElfFile other = plain_module({"libhelp.so"});
  other.runpath = "$ORIGIN/../p/lib";
  wheel.members.push_back({.name = "q/ext.so", .elf = std::make_shared<ElfFile>(other)});
  EXPECT_EQ(supplier_of("p/lib/libhelp.so", "libmore.so"), "p/lib/libmore.so?");
}

TEST_F(Resolving, TheFirstFolderWins) {
  wheel = plain_wheel({{"p/ext.so", plain_module({"liba.so"}, "$ORIGIN/b:$ORIGIN/a")},
                       {"p/a/liba.so", plain_library()},
                       {"p/b/liba.so", plain_library()}});
  EXPECT_EQ(supplier_of("p/ext.so", "liba.so"), "p/b/liba.so");
}

TEST_F(Resolving, TwoBuildsThatAreEquallyNearSupplyNothing) {
  ElfFile other = plain_library();
  other.size *= 2;
  wheel =
      plain_wheel({{"p/ext.so", plain_module({"liba.so"})}, {"p/a/liba.so", plain_library()}, {"p/b/liba.so", other}});
  EXPECT_EQ(need("p/ext.so", "liba.so").supplier, Supplier::missing);
}

TEST_F(Resolving, EachOutsideLibraryHasItsSupplier) {
  const std::map<std::string, Supplier> expected{
      {"libc.so.6", Supplier::system},      {"libtorch.so", Supplier::sibling},
      {"libmpi.so.40", Supplier::excluded}, {"libpython3.12.so.1.0", Supplier::python},
      {"libcuda.so.1", Supplier::driver},   {"libgone.so", Supplier::missing}};
  manifest.exclude = {{"libmpi*"}};
  manifest.siblings = {{.distribution = "torch", .dir = "torch/lib", .libraries = {"libtorch*"}}};
  for (const auto& [name, supplier] : expected) {
    wheel = plain_wheel({{"p/ext.so", plain_module({name})}});
    EXPECT_EQ(need("p/ext.so", name).supplier, supplier) << name;
  }
}

}  // namespace
}  // namespace truewheel
