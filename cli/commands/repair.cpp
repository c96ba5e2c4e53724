#include "cli/commands/commands.h"
#include "cli/options/repairing.h"

namespace truewheel {
namespace {

namespace repair_flag {
constexpr ValueList wheels{"WHEEL", "", "The wheels to repair.", {.required = true}};
constexpr DefaultedValue wheel_dir{"-w,--wheel-dir", "DIR", "wheelhouse", "Write the repaired wheels to this folder."};
constexpr DefaultedValue plat{
    "--plat",
    "TAG",
    "auto",
    "Repair for this platform tag, and fail if the binaries do not qualify for it. `truewheel policies` lists the "
    "tags, and `auto` takes the one that the most systems can install.",
    {.variable = "AUDITWHEEL_PLAT"}};
}  // namespace repair_flag

ExitStatus run_repair(const Arguments& arguments) {
  RepairJob job = read_repair_job(arguments);
  job.wheels = arguments[repair_flag::wheels];
  job.folder = arguments[repair_flag::wheel_dir];
  job.options.tags.requested = parse_requested_tag(arguments[repair_flag::plat]);
  repair_wheels(job);
  return ExitStatus::done;
}

}  // namespace

Command repair_command() {
  return {.name = "repair",
          .summary = "Bundle the libraries that wheels need, and tag the wheels.",
          .description = R"(
            Each shared library that a wheel needs, and that a user's system may lack, is copied from this machine
            into the wheel. This is called bundling. The wheel's binaries are pointed at the copies, and it gets the
            manylinux or musllinux tag that it then qualifies for. The command takes the place of `auditwheel repair`.

            The new wheels appear in the output folder only when all of them have passed. Each records the
            dependencies, GPUs and size limit that were declared, so `truewheel check` need not be told them again.)",
          .options = concat({{repair_flag::wheels, repair_flag::wheel_dir, repair_flag::plat}, repair_options()}),
          .variables = repair_variables(),
          .exit_statuses = repair_exit_statuses(),
          .examples = {{"Repair the wheels of a build.", "truewheel repair -w wheelhouse dist/*.whl"},
                       {"Demand a tag, and leave NVIDIA's driver to the user.",
                        "truewheel repair --plat manylinux_2_28_x86_64 --exclude libcuda.so.1 dist/*.whl"},
                       {"See what the repair of a cross build would do.",
                        "truewheel repair --manifest truewheel.toml --sysroot aarch64-root --dry-run dist/*.whl"}},
          .run = run_repair};
}

}  // namespace truewheel
