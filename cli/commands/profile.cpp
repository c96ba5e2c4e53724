#include "base/log/log.h"
#include "bundler/manifest/profiles.h"
#include "bundler/plan/machine_check.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"
#include "cli/options/variables.h"

namespace truewheel {
namespace {

namespace profile_flag {
constexpr RequiredValue name{"NAME", "", "A profile, as `truewheel profile list` names it."};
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
  const Architecture& architecture = chosen_architecture(arguments[shared_flag::arch]);
  for (const std::string& path : libraries_of_profile(name, architecture, system_options(arguments)))
    print_data(path + "\n");
  log_info("Everything that {} declares is on this machine.", name);
  return ExitStatus::done;
}

Command profile_list_command() {
  return {.name = "list",
          .summary = "List the built-in profiles.",
          .description = R"(
            A profile is a manifest that ships with truewheel, and says which libraries one variant of PyTorch needs.
            Any name in the list can be given to `--profile`.)",
          .examples = {{"List them.", "truewheel profile list"}},
          .run = run_profile_list};
}

Command profile_show_command() {
  return {.name = "show",
          .summary = "Print a built-in profile.",
          .description = R"(
            The profile is printed as the TOML of a manifest, so it can be the start of one of your own.)",
          .options = {profile_flag::name},
          .examples = {{"See what PyTorch's CPU wheels bundle.", "truewheel profile show pytorch-cpu"}},
          .run = run_profile_show};
}

Command profile_check_command() {
  return {.name = "check",
          .summary = "Check that this machine has all that a profile needs.",
          .description = R"(
            Run this before a long build, to learn early whether its repair would lack a library. The paths of what
            would be bundled are printed. If anything is missing, the exit status is 1. The profiles read the
            variables that `repair_wheel --help` lists.)",
          .options = concat({{profile_flag::name, shared_flag::arch}, search_options()}),
          .variables = {shared_variable::library_path},
          .examples = {{"Check a builder of PyTorch's CPU wheels.", "truewheel profile check pytorch-cpu"}},
          .run = run_profile_check};
}

}  // namespace

Command profile_command() {
  return {
      .name = "profile",
      .summary = "List, print and test the built-in manifests for PyTorch.",
      .description = R"(
            A manifest is a TOML file that declares the libraries and files that a wheel needs. A profile is a
            manifest that ships with truewheel. There is one for each variant of PyTorch, and `--profile` chooses it.)",
      .examples = {{"See what the profile for CUDA declares.", "truewheel profile show pytorch-cuda"},
                   {"Check that this machine can repair a build for ROCm.", "truewheel profile check pytorch-rocm"}},
      .subcommands = {profile_list_command(), profile_show_command(), profile_check_command()}};
}

}  // namespace truewheel
