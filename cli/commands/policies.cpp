#include "base/log/log.h"
#include "bundler/report/policy_list.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"

namespace truewheel {
namespace {

namespace policies_flag {
constexpr Switch json =
    reworded(shared_flag::json, "Print JSON, with the libraries and symbol versions that each tag allows.");
}  // namespace policies_flag

ExitStatus run_policies(const Arguments& arguments) {
  print_data(policy_list(output_format(arguments)));
  return ExitStatus::done;
}

}  // namespace

Command policies_command() {
  return {
      .name = "policies",
      .summary = "List the platform tags that a wheel can be repaired for.",
      .description = R"(
            Each manylinux or musllinux tag has a policy: the libraries and symbol versions that a wheel may expect
            from the user's system. Any tag in the list can be given to `--plat`.)",
      .options = {policies_flag::json},
      .examples = {{"List the tags.", "truewheel policies"}, {"See what each allows.", "truewheel policies --json"}},
      .run = run_policies};
}

}  // namespace truewheel
