#include "remote/sysroot/provides.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"

namespace truewheel {
namespace {

namespace provides_flag {
constexpr ValueList names{"NAME", "", "A soname, a path or another RPM capability, or a glob", {.required = true}};
constexpr ValueList repositories{"--repo", "DIR_OR_URL",
                                 "An RPM repository; without one, only well-known libraries are named"};
}  // namespace provides_flag

ExitStatus run_provides(const Arguments& arguments) {
  const std::vector<std::string> names = distinct_values(arguments, provides_flag::names);
  const std::vector<std::string>& repositories = arguments[provides_flag::repositories];
  if (repositories.empty()) {
    if (arguments[shared_flag::json]) refuse("`--json` needs `--repo`");
    print_well_known_packages(names);
  } else {
    print_providers(names, repositories, chosen_architecture(arguments[shared_flag::package_arch]),
                    output_format(arguments, shared_flag::json));
  }
  return ExitStatus::done;
}

}  // namespace

Command provides_command() {
  return {.name = "provides",
          .summary = "Name the package that has a library or file.",
          .examples = {"truewheel provides libnuma.so.1", "truewheel provides --repo $ROCM 'librocblas.so.*'",
                       "truewheel provides --repo $ROCM '*/hip_runtime.h'"},
          .options = {provides_flag::names, provides_flag::repositories, shared_flag::package_arch, shared_flag::json},
          .run = run_provides};
}

}  // namespace truewheel
