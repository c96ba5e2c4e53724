#include "cli/options/build_target.h"

#include "cli/options/shared.h"

namespace truewheel {
namespace {

namespace target_flag {
constexpr OptionalValue arch =
    reworded(shared_flag::arch, "Build for this architecture, such as `x86_64` or `aarch64`.");
constexpr DefaultedValue libc{"--libc", "NAME", "glibc", "Build for this C library.", {.choices = "glibc musl"}};
}  // namespace target_flag

}  // namespace

std::vector<Option> build_target_options() {
  return under_heading("Cross-compiling options", {target_flag::arch, target_flag::libc, shared_flag::sysroot});
}

SystemLibraries build_target(const Arguments& arguments) {
  return {chosen_architecture(arguments[target_flag::arch]),
          arguments[target_flag::libc] == "musl" ? Libc::musl : Libc::glibc,
          {.sysroot = arguments[shared_flag::sysroot].value_or("")}};
}

}  // namespace truewheel
