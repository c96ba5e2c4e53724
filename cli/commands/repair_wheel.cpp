#include "cli/commands/commands.h"
#include "cli/options/repairing.h"

namespace truewheel {
namespace {

namespace repair_wheel_flag {
constexpr RequiredValue input{"IN_DIR", "", "The folder with the wheels"};
constexpr RequiredValue output{"OUT_DIR", "", "Where to write them"};
constexpr OptionalValue plat{"--plat", "TAG", "The one tag to give them (default: manylinux_2_28)"};
}  // namespace repair_wheel_flag

ExitStatus run_repair_wheel(const Arguments& arguments) {
  RepairJob job = read_repair_job(arguments);
  job.folder = arguments[repair_wheel_flag::output];
  job.options.tags.requested = parse_requested_tag(arguments[repair_wheel_flag::plat].value_or("manylinux_2_28"));
  repair_folder(arguments[repair_wheel_flag::input], job);
  return ExitStatus::done;
}

}  // namespace

Command repair_wheel_command() {
  return {.name = "repair_wheel",
          .summary = "Repair PyTorch wheels, as PyTorch's script of this name does.",
          .examples = {"repair_wheel dist /artifacts", "USE_CUDA=1 GPU_ARCH_VERSION=13.0 repair_wheel dist /artifacts"},
          .options = concat(
              {{repair_wheel_flag::input, repair_wheel_flag::output, repair_wheel_flag::plat}, repair_options()}),
          .run = run_repair_wheel};
}

}  // namespace truewheel
