#include "remote/sysroot/provides.h"
#include "cli/commands/commands.h"
#include "cli/options/network.h"
#include "cli/options/shared.h"

namespace truewheel {
namespace {

namespace provides_flag {
constexpr ValueList names{
    "NAME", "", "A soname, a path or another RPM capability. With `--repo`, it may be a glob.", {.required = true}};
constexpr OptionalValue arch =
    reworded(shared_flag::arch, "Search the packages of this architecture, such as `x86_64` or `aarch64`.");
constexpr Switch json = reworded(shared_flag::json, "Print the matches as JSON. This needs `--repo`.");
}  // namespace provides_flag

ExitStatus run_provides(const Arguments& arguments) {
  const std::vector<std::string> names = distinct_values(arguments, provides_flag::names);
  const std::vector<std::string>& repositories = arguments[shared_flag::repositories];
  if (repositories.empty()) {
    if (arguments[provides_flag::json]) refuse("`--json` needs `--repo`");
    print_well_known_packages(names);
  } else {
    print_providers(names, repositories, chosen_architecture(arguments[provides_flag::arch]), output_format(arguments));
  }
  return ExitStatus::done;
}

}  // namespace

Command provides_command() {
  return {.name = "provides",
          .summary = "Name the system package that has a library or file.",
          .description = R"(
            Without `--repo`, a built-in table gives the dnf and apt packages of some common libraries. With it, each
            match is printed as the capability, a tab and the package, the best first. If nothing provides a name, the
            exit status is 1.)",
          .options = {provides_flag::names, shared_flag::repositories, provides_flag::arch, provides_flag::json},
          .variables = network_variables(),
          .examples = {{"Find what to install for a common library.", "truewheel provides libnuma.so.1"},
                       {"Search a repository for a library and a header.",
                        "truewheel provides --repo https://example.org/rocm 'librocblas.so.*' '*/hip_runtime.h'"}},
          .run = run_provides};
}

}  // namespace truewheel
