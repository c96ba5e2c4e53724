#include "runtime/doctor/doctor.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"
#include "cli/options/variables.h"

namespace truewheel {
namespace {

namespace doctor_flag {
constexpr ValueList distributions{"DISTRIBUTION", "",
                                  "The installed packages to check, by the names that pip lists. Those whose libraries "
                                  "they load are checked too. With none, all are checked."};
constexpr OptionalValue python{"--python",
                               "EXE",
                               "Check every folder on this interpreter's `sys.path`.",
                               {.by_default = "that of the active environment"}};
constexpr ValueList sites{"--site-packages", "DIR",
                          "Check this folder, and start no interpreter. This cannot be combined with `--python`."};
constexpr ValueList gpus{
    "--gpu-archs",
    "GPUS",
    "Check for code that runs on these GPUs, such as `8.6;9.0` or `gfx942`. With `none`, GPU code is not read.",
    {.by_default = "this machine's", .yields_abbreviations = true}};
}  // namespace doctor_flag

ExitStatus run_doctor(const Arguments& arguments) {
  using namespace doctor_flag;
  refuse_both(arguments, python, sites);
  apply_jobs(arguments);
  const DoctorJob job{.distributions = distinct_values(arguments, distributions),
                      .python = arguments[python],
                      .sites = arguments[sites],
                      .gpu_archs = gpu_lists(arguments, gpus),
                      .format = output_format(arguments)};
  return examine_environment(job) ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

Command doctor_command() {
  using namespace doctor_flag;
  return {
      .name = "doctor",
      .summary = "Find out why installed packages fail to load on this machine.",
      .description = R"(
            The checks of `truewheel check` are applied to an installed Python environment, with this machine's
            loader, libraries and GPUs. None of the packages' code is run. The report can be pasted into a bug
            tracker.)",
      .options = {distributions, python, sites, gpus, shared_flag::json, shared_flag::jobs},
      .variables = {shared_variable::active_python,
                    {"LD_LIBRARY_PATH, LD_PRELOAD",
                     "These change what is loaded, so set them as for the program that fails."},
                    {"CUDA_VISIBLE_DEVICES, CUDA_DEVICE_ORDER",
                     "These choose among NVIDIA's GPUs, as they do for CUDA."},
                    {"ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES, HSA_OVERRIDE_GFX_VERSION, HSA_XNACK",
                     "These choose among AMD's GPUs and set their kind, as they do for ROCm."},
                    {"ROCM_KPACK_PATH, ROCM_KPACK_PATH_PREFIX",
                     "These move ROCm's archives of kernels, so with either one a missing archive is not reported."}},
      .exit_statuses = {{"0", "The report has no error."}, {"1", "It has an error."}, {"2", "The usage is wrong."}},
      .examples = {{"Check the active environment.", "truewheel doctor"},
                   {"Check one package of another environment.",
                    "truewheel doctor torchvision --python .venv/bin/python"}},
      .run = run_doctor};
}

}  // namespace truewheel
