#include "base/log/log.h"
#include "bundler/report/policy_list.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"

namespace truewheel {
namespace {

namespace policies_flag {
constexpr Switch json{"--json", "Also print the libraries and symbol versions that each allows"};
}  // namespace policies_flag

ExitStatus run_policies(const Arguments& arguments) {
  print_data(policy_list(output_format(arguments, policies_flag::json)));
  return ExitStatus::done;
}

}  // namespace

Command policies_command() {
  return {.name = "policies",
          .summary = "List the platform tags that `--plat` takes.",
          .examples = {"truewheel policies"},
          .options = {policies_flag::json},
          .run = run_policies};
}

}  // namespace truewheel
