#include <algorithm>

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "cli/options/editing.h"
#include "cli/options/variables.h"
#include "repair/sources/patch_folder.h"

namespace truewheel {
namespace {

namespace edit_flag {
constexpr ValueList wheels{"WHEEL",
                           "",
                           "The wheels to edit. With only `--patch`, this may be one folder of sources instead, of "
                           "which a patched copy is written.",
                           {.required = true}};
}  // namespace edit_flag

void edit_folder(const EditJob& job) {
  if (job.wheels.size() > 1) refuse("a source folder must be the only input");
  if (job.options.changes_metadata()) refuse("only `--patch` applies to a source folder");
  const std::string& source = job.wheels.front();
  if (job.dry_run) {
    for (const auto& [path, text] : patched_sources(source, job.options.patches))
      print_data(fmt::format("patch {}\n", printable(path)));
  } else {
    print_data(patch_folder(source, job.options.patches, job.folder) + "\n");
  }
}

ExitStatus run_edit(const Arguments& arguments) {
  EditJob job{.wheels = arguments[edit_flag::wheels],
              .folder = arguments[editing_flag::wheel_dir],
              .dry_run = arguments[editing_flag::dry_run]};
  read_change_options(arguments, job.options);
  read_audit_options(arguments, job.options);
  if (job.options.empty())
    refuse(
        "say what to edit: `--set-requirement`, `--add-requirement`, `--local-version`, `--build-tag`, `--plat` or "
        "`--patch`");
  if (std::ranges::any_of(job.wheels, is_folder)) {
    edit_folder(job);
  } else {
    for (const std::string& path : edit_wheels(job)) print_data(path + "\n");
  }
  return ExitStatus::done;
}

}  // namespace

Command edit_command() {
  return {.name = "edit",
          .summary = "Change the requirements, version, tags or text of wheels.",
          .description = R"(
            An edited copy of each wheel is written to the output folder, and its path is printed. A wheel that needs
            no change is copied as it is. Give at least one of the editing options.

            Each result is checked as by `truewheel check`. If it has an error that its input did not have, nothing is
            written and the exit status is 2.)",
          .options = concat(
              {{edit_flag::wheels, editing_flag::wheel_dir, editing_flag::dry_run}, change_options(), audit_options()}),
          .variables = {shared_variable::source_date},
          .examples = {{"Change a pinned requirement.",
                        "truewheel edit dist/*.whl -w fixed --set-requirement triton==3.6.0"},
                       {"Remove the local version, which PyPI refuses.",
                        "truewheel edit dist/*.whl -w pypi --local-version ''"}},
          .run = run_edit};
}

}  // namespace truewheel
