#include "base/log/log.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"
#include "repair/compare/diff_report.h"

namespace truewheel {
namespace {

namespace diff_flag {
constexpr RequiredValue old_wheel{"OLD", "", "The wheel as it was."};
constexpr RequiredValue new_wheel{"NEW", "", "The wheel to compare with it."};
}  // namespace diff_flag

ExitStatus run_diff(const Arguments& arguments) {
  const DiffReport report =
      diff_wheels(arguments[diff_flag::old_wheel], arguments[diff_flag::new_wheel], output_format(arguments));
  print_data(report.text);
  return report.same ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .summary = "Show how two wheels differ.",
          .description = R"(
            The report lists the files that were added, removed, changed or reordered. For a binary it adds the
            dynamic entries and GPU targets that differ, and for METADATA and WHEEL the fields. Contents are compared
            by CRC and size, so compression and timestamps do not count.)",
          .options = {diff_flag::old_wheel, diff_flag::new_wheel, shared_flag::json},
          .exit_statuses = {{"0", "The wheels have the same contents."},
                            {"1", "They differ, or one is damaged."},
                            {"2", "The usage is wrong."}},
          .examples = {{"See what a repair changed.", "truewheel diff dist/demo-*.whl wheelhouse/demo-*.whl"}},
          .run = run_diff};
}

}  // namespace truewheel
