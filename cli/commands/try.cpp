#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"
#include "cli/options/variables.h"
#include "formats/python/entry_points.h"
#include "runtime/trial/trial.h"

namespace truewheel {
namespace {

namespace try_flag {
constexpr RequiredValue wheel{"WHEEL", "", "The wheel to install and run."};
constexpr TrailingCommand command{
    "A command to run in the new environment, in place of the imports. It runs in the current folder, up to three "
    "times, and its output goes to standard error."};
constexpr OptionalValue python{"--python", "EXE",
                               "Use this interpreter. Otherwise the first that suits the wheel's tags is taken: the "
                               "active one, then those on `PATH` and in `/opt/python`."};
constexpr ValueList sites{"--site-packages",
                          "DIR",
                          "Take the packages that the wheel requires from this folder. They are linked into the new "
                          "environment, so the folder does not change.",
                          {.by_default = "the interpreter's own"}};
constexpr ValueList with{"--with", "WHEEL", "Install this wheel in the environment too."};
constexpr OptionalValue root{"--root", "DIR",
                             "Run with the loader and libraries of this root folder, such as an unpacked image with an "
                             "older glibc. Another architecture needs qemu-user."};
constexpr OptionalValue cpu{"--cpu", "MODEL",
                            "Emulate this processor with qemu-user, such as `cortex-a53` or `Nehalem`."};
constexpr ValueList imports{"--import", "NAME", "Import only this module. Separate several with commas."};
constexpr ValueList reveal{"--reveal", "PATH", "Let the wheel see and use this file or folder of the machine."};
constexpr Switch no_hide{"--no-hide", "Leave the machine's files visible, and only watch what is used."};
constexpr Number timeout{
    "--timeout", "SECONDS",
    "Stop a run after this long, or never for 0. Otherwise it is stopped when it makes no progress for 60 seconds, or "
    "for ten minutes with a command. An emulated run gets five times as long.",
    0, 1'000'000};
}  // namespace try_flag

std::vector<std::string> existing_paths(const Arguments& arguments, const ValueList& option, bool must_be_folders) {
  std::vector<std::string> paths;
  for (const std::string& path : arguments[option]) {
    require_accessible(path);
    if (must_be_folders && !is_folder(path)) refuse("`{}`: `{}` is not a folder", option.key(), path);
    if (!real_path(path)) refuse("`{}`: there is no `{}`", option.key(), path);
    add_unique(paths, must_be_folders ? *real_path(path) : absolute_path(path));
  }
  return paths;
}

std::vector<std::string> module_names(const Arguments& arguments) {
  std::vector<std::string> names;
  for (const std::string& list : arguments[try_flag::imports]) {
    for (const std::string& name : split_list(list, ", \t\r\n")) {
      if (!is_word(name, ".") || name.starts_with('.')) refuse("`--import`: `{}` is not the name of a module", name);
      add_unique(names, name);
    }
  }
  if (!names.empty() && !arguments[try_flag::command].empty()) refuse("give `--import` or a command, not both");
  return names;
}

ExitStatus run_try(const Arguments& arguments) {
  using namespace try_flag;
  const std::string folder = arguments[root].value_or("");
  require_accessible(folder);
  if (arguments[root] && !is_folder(folder)) refuse("`--root`: `{}` is not a folder", folder);
  TrialJob job{.wheel = arguments[wheel],
               .platform = {arguments[python], Sysroot(folder).folder(), arguments[cpu]},
               .sites = existing_paths(arguments, sites, true),
               .with = arguments[with],
               .declarations = manifest_sources(arguments),
               .imports = module_names(arguments),
               .command = arguments[command],
               .revealed = existing_paths(arguments, reveal, false),
               .may_hide = !arguments[no_hide]};
  if (arguments[timeout]) job.time_limit = std::chrono::seconds(*arguments[timeout]);
  return try_wheel(job, output_format(arguments)) ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

Command try_command() {
  using namespace try_flag;
  return {.name = "try",
          .summary = "Run a wheel, and report what it takes from this machine.",
          .description = R"(
            The wheel is installed in a temporary virtual environment, with nothing downloaded, and its packages and
            extension modules are imported. Where bubblewrap works, the rest of the machine is hidden. The report
            names each library or file that the wheel took from outside, which users may lack, and gives the lines of
            a manifest that would bundle it.

            This is the only command that runs a wheel's code. It is no sandbox for code that you distrust.)",
          .options = concat({{wheel, command, python, imports, root, cpu, reveal, no_hide, timeout, shared_flag::json},
                             under_heading(dependency_heading, {sites, with}),
                             declaration_options()}),
          .variables = {shared_variable::active_python},
          .exit_statuses = {{"0", "The wheel ran, and took nothing from outside."},
                            {"1", "It failed, or took something from outside."},
                            {"2", "The usage is wrong, or the wheel cannot be tried on this machine."}},
          .examples = {{"Import everything in a wheel.", "truewheel try wheelhouse/demo-*.whl"},
                       {"Run its tests, which also reach what is loaded late.",
                        "truewheel try wheelhouse/demo-*.whl -- python -m pytest tests"},
                       {"Try it on an old Arm processor.",
                        "truewheel try wheelhouse/demo-*_aarch64.whl --root aarch64-root --cpu cortex-a53"}},
          .run = run_try};
}

}  // namespace truewheel
