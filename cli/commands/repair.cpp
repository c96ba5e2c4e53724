#include "cli/commands/commands.h"
#include "repair/flow/repair_job.h"

namespace truewheel {
namespace {

ExitStatus run_repair(const Arguments& arguments) {
  RepairJob job = read_repair_job(arguments);
  job.wheels = arguments.values("WHEEL");
  job.folder = arguments.value("--wheel-dir").value_or("wheelhouse");
  job.options.tags.requested = parse_requested_tag(arguments.value("--plat").value_or("auto"));
  run_repair_job(job);
  return ExitStatus::done;
}

}  // namespace

Command repair_command() {
  return {.name = "repair",
          .summary = "Bundle the libraries that wheels need, and give them the tag they earn.",
          .examples = {"truewheel repair -w wheelhouse dist/*.whl",
                       "truewheel repair --plat manylinux_2_28_x86_64 --exclude libcuda.so.1 dist/*.whl",
                       "truewheel repair --manifest truewheel.toml --sysroot /srv/aarch64 --dry-run dist/*.whl"},
          .options = all_of({{{"WHEEL", "", "The wheels to repair", true, true},
                              {"-w,--wheel-dir", "DIR", "Where to write them (default: wheelhouse)"},
                              {.names = "--plat",
                               .value = "TAG",
                               .help = "The tag to earn, from `truewheel policies` (default: auto, the best one)",
                               .variable = "AUDITWHEEL_PLAT"}},
                             repair_options()}),
          .run = run_repair};
}

}  // namespace truewheel
