#include "base/log/log.h"
#include "cli/commands/commands.h"
#include "cli/options/editing.h"
#include "cli/options/variables.h"

namespace truewheel {
namespace {

namespace inject_flag {
constexpr ValueList wheels{"WHEEL", "", "The wheels to add the library to.", {.required = true}};
}  // namespace inject_flag

ExitStatus run_inject(const Arguments& arguments) {
  EditJob job{.wheels = arguments[inject_flag::wheels],
              .folder = arguments[editing_flag::wheel_dir],
              .skip_unchanged = true,
              .dry_run = arguments[editing_flag::dry_run]};
  read_injection_options(arguments, job.options);
  read_audit_options(arguments, job.options);
  for (const std::string& path : edit_wheels(job)) print_data(path + "\n");
  return ExitStatus::done;
}

/// `index hotfix` can do without a library, and `inject` cannot.
std::vector<Option> required_injection_options() {
  std::vector<Option> options = injection_options();
  for (Option& option : options) {
    option.details.required = option.names == editing_flag::library.names || option.names == editing_flag::dest.names;
  }
  return options;
}

}  // namespace

Command inject_command() {
  return {.name = "inject",
          .summary = "Add a library to finished wheels.",
          .description = R"(
            A copy of each wheel, with the library in it, is written to the output folder, and its path is printed.
            The file name and the tags stay. A wheel that has the library already is skipped, and one that has a
            different file under its name is an error.

            Each result is checked as by `truewheel check`. If it has an error that its input did not have, nothing is
            written and the exit status is 2.)",
          .options = concat({{inject_flag::wheels, editing_flag::wheel_dir},
                             required_injection_options(),
                             {editing_flag::dry_run},
                             audit_options()}),
          .variables = {shared_variable::source_date},
          .examples = {{"Add libnuma to PyTorch, under both of its names.",
                        "truewheel inject dist/*.whl -w fixed --library /usr/lib64/libnuma.so.1 --dest torch/lib "
                        "--alias libnuma.so"}},
          .run = run_inject};
}

}  // namespace truewheel
