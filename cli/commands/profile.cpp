#include "base/log/log.h"
#include "bundler/plan/unmet_needs.h"
#include "bundler/resolve/resolver.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/shared_options.h"

namespace truewheel {
namespace {

/// Each profile opens with a comment that says what it is for.
ExitStatus list_profiles(const Arguments& /*arguments*/) {
  for (const auto& [name, text] : profiles()) {
    const std::string_view comment = text.substr(2, std::min(text.find(". "), text.find('\n')) - 2);
    print_data(fmt::format("{:<22}{}{}\n", name, comment, comment.ends_with('.') ? "" : "."));
  }
  return ExitStatus::done;
}

ExitStatus show_profile(const Arguments& arguments) {
  print_data(profile_text(*arguments.value("NAME")));
  return ExitStatus::done;
}

/// What a repair would find, for a wheel that holds nothing yet.
ExitStatus check_profile(const Arguments& arguments) {
  const std::string name = *arguments.value("NAME");
  const std::optional<std::string> architecture = arguments.value("--arch");
  const Target target{architecture ? architecture_named(*architecture) : &host_architecture()};
  if (target.architecture == nullptr) refuse("unknown architecture `{}`", *architecture);
  const WheelContents empty_wheel;
  Manifest manifest = load_manifest({.profile = name, .sysroot = system_options(arguments).sysroot}, empty_wheel,
                                    target, Purpose::repair);
  SystemLibraries system(*target.architecture, target.libc, system_options(arguments));
  Declared declared = find_declared(empty_wheel, target, manifest.lib_dir.value_or("lib"), manifest, system);
  const Policy& policy = most_lenient_policy(target);
  const Resolution resolution = resolve(declared.binaries, {target, &policy, manifest, &system});
  report_unmet_needs(resolution, declared.missing_libraries, target, {}, declared.problems, declared.warnings);
  for (const std::string& warning : declared.warnings) log_warning("{}", warning);
  declared.problems.raise_if_any();
  for (const Binary* binary : resolution.binaries) print_data(binary->source + "\n");
  log_info("Everything that {} declares is on this machine.", name);
  return ExitStatus::done;
}

}  // namespace

Command profile_command() {
  const Option name{"NAME", "", "A profile, from `truewheel profile list`", false, true};
  return {.name = "profile",
          .summary = "List, print and test the manifests that ship with truewheel.",
          .examples = {"truewheel profile show pytorch-cuda", "truewheel profile check pytorch-rocm"},
          .subcommands = {
              {.name = "list",
               .summary = "List the profiles.",
               .examples = {"truewheel profile list"},
               .run = list_profiles},
              {.name = "show",
               .summary = "Print a profile.",
               .examples = {"truewheel profile show pytorch-cpu"},
               .options = {name},
               .run = show_profile},
              {.name = "check",
               .summary = "Fail unless this machine has everything that a profile declares.",
               .examples = {"truewheel profile check pytorch-cpu"},
               .options = all_of({{name, {"--arch", "NAME", "The wheels' architecture (default: this machine's)"}},
                                  search_options()}),
               .run = check_profile}}};
}

}  // namespace truewheel
