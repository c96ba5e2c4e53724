#include "cli/commands/commands.h"
#include "cli/options/repairing.h"

namespace truewheel {
namespace {

namespace repair_flag {
constexpr ValueList wheels{"WHEEL", "", "The wheels to repair", {.required = true}};
constexpr OptionalValue wheel_dir{"-w,--wheel-dir", "DIR", "Where to write them (default: wheelhouse)"};
constexpr OptionalValue plat{"--plat",
                             "TAG",
                             "The tag to earn, from `truewheel policies` (default: auto, the best one)",
                             {.variable = "AUDITWHEEL_PLAT"}};
}  // namespace repair_flag

ExitStatus run_repair(const Arguments& arguments) {
  RepairJob job = read_repair_job(arguments);
  job.wheels = arguments[repair_flag::wheels];
  job.folder = arguments[repair_flag::wheel_dir].value_or("wheelhouse");
  job.options.tags.requested = parse_requested_tag(arguments[repair_flag::plat].value_or("auto"));
  repair_wheels(job);
  return ExitStatus::done;
}

}  // namespace

Command repair_command() {
  return {.name = "repair",
          .summary = "Bundle the libraries that wheels need, and give them the tag they earn.",
          .examples = {"truewheel repair -w wheelhouse dist/*.whl",
                       "truewheel repair --plat manylinux_2_28_x86_64 --exclude libcuda.so.1 dist/*.whl",
                       "truewheel repair --manifest truewheel.toml --sysroot /srv/aarch64 --dry-run dist/*.whl"},
          .options = concat({{repair_flag::wheels, repair_flag::wheel_dir, repair_flag::plat}, repair_options()}),
          .run = run_repair};
}

}  // namespace truewheel
