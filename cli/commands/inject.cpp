#include "base/log/log.h"
#include "cli/commands/commands.h"
#include "cli/options/editing.h"

namespace truewheel {
namespace {

namespace inject_flag {
constexpr ValueList wheels{"WHEEL", "", "The wheels to add it to", {.required = true}};
}  // namespace inject_flag

ExitStatus run_inject(const Arguments& arguments) {
  if (!arguments[editing_flag::library]) refuse("`--library` is required");
  EditJob job{.wheels = arguments[inject_flag::wheels],
              .folder = arguments[editing_flag::wheel_dir],
              .skip_unchanged = true,
              .dry_run = arguments[editing_flag::dry_run]};
  read_injection_options(arguments, job.options);
  read_audit_options(arguments, job.options);
  for (const std::string& path : edit_wheels(job)) print_data(path + "\n");
  return ExitStatus::done;
}

}  // namespace

Command inject_command() {
  return {.name = "inject",
          .summary = "Add a library to finished wheels, without unpacking them.",
          .examples = {"truewheel inject dist/*.whl -w fixed --library /usr/lib64/libnuma.so.1 --dest torch/lib "
                       "--alias libnuma.so"},
          .options = concat({{inject_flag::wheels, editing_flag::wheel_dir, editing_flag::dry_run},
                             injection_options(),
                             audit_options()}),
          .run = run_inject};
}

}  // namespace truewheel
