#include "base/log/log.h"
#include "bundler/manifest/profiles.h"
#include "bundler/plan/machine_check.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"

namespace truewheel {
namespace {

namespace profile_flag {
constexpr RequiredValue name{"NAME", "", "A profile, from `truewheel profile list`"};
constexpr OptionalValue arch{"--arch", "NAME", "The wheels' architecture (default: this machine's)"};
}  // namespace profile_flag

ExitStatus run_profile_list(const Arguments& /*arguments*/) {
  print_data(profile_list());
  return ExitStatus::done;
}

ExitStatus run_profile_show(const Arguments& arguments) {
  print_data(profile_text(arguments[profile_flag::name]));
  return ExitStatus::done;
}

ExitStatus run_profile_check(const Arguments& arguments) {
  const std::string& name = arguments[profile_flag::name];
  const Architecture& architecture = chosen_architecture(arguments[profile_flag::arch]);
  for (const std::string& path : libraries_of_profile(name, architecture, system_options(arguments)))
    print_data(path + "\n");
  log_info("Everything that {} declares is on this machine.", name);
  return ExitStatus::done;
}

Command profile_list_command() {
  return {
      .name = "list", .summary = "List the profiles.", .examples = {"truewheel profile list"}, .run = run_profile_list};
}

Command profile_show_command() {
  return {.name = "show",
          .summary = "Print a profile.",
          .examples = {"truewheel profile show pytorch-cpu"},
          .options = {profile_flag::name},
          .run = run_profile_show};
}

Command profile_check_command() {
  return {.name = "check",
          .summary = "Fail unless this machine has everything that a profile declares.",
          .examples = {"truewheel profile check pytorch-cpu"},
          .options = concat({{profile_flag::name, profile_flag::arch}, search_options()}),
          .run = run_profile_check};
}

}  // namespace

Command profile_command() {
  return {.name = "profile",
          .summary = "List, print and test the manifests that ship with truewheel.",
          .examples = {"truewheel profile show pytorch-cuda", "truewheel profile check pytorch-rocm"},
          .subcommands = {profile_list_command(), profile_show_command(), profile_check_command()}};
}

}  // namespace truewheel
