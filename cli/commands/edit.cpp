#include <algorithm>

#include "base/log/log.h"
#include "cli/commands/commands.h"
#include "cli/commands/edit_options.h"

namespace truewheel {
namespace {

ExitStatus edit_folder(const Arguments& arguments, const Mend& mend) {
  if (arguments.values("WHEEL").size() > 1) refuse("a source folder must be the only input");
  if (mend.changes_metadata()) refuse("only `--patch` applies to a source folder");
  const std::string source = *arguments.value("WHEEL");
  if (arguments.has("--dry-run")) {
    for (const auto& [path, text] : patched_sources(source, mend.patches)) print_data(fmt::format("patch {}\n", path));
  } else {
    print_data(patch_folder(source, mend.patches, *arguments.value("--wheel-dir")) + "\n");
  }
  return ExitStatus::done;
}

ExitStatus edit(const Arguments& arguments) {
  Mend mend;
  read_edit_options(arguments, mend);
  read_judging_options(arguments, mend);
  if (mend.empty()) refuse("say what to edit: `--set-requirement`, `--local-version`, `--plat` or `--patch`");
  if (std::ranges::any_of(arguments.values("WHEEL"), is_folder)) return edit_folder(arguments, mend);
  return mend_and_print(arguments, mend, /*skip_unchanged=*/false);
}

}  // namespace

Command edit_command() {
  const Option wheels{.names = "WHEEL",
                      .help = "The wheels to edit, or one source folder to patch",
                      .repeatable = true,
                      .required = true};
  return {.name = "edit",
          .summary = "Change the requirements, local version, tags or text of finished wheels.",
          .examples = {"truewheel edit dist/*.whl -w fixed --set-requirement triton==3.6.0",
                       "truewheel edit dist/*.whl -w pypi --local-version ''"},
          .options = all_of({{wheels}, mend_output_options(), edit_options(), judging_options()}),
          .run = edit};
}

}  // namespace truewheel
