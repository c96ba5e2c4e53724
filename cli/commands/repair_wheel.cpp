#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/options/repairing.h"

namespace truewheel {
namespace {

namespace repair_wheel_flag {
constexpr RequiredValue input{"IN_DIR", "", "The folder that holds the wheels to repair."};
constexpr RequiredValue output{"OUT_DIR", "", "The folder for the repaired wheels."};
constexpr DefaultedValue plat{"--plat", "TAG", "manylinux_2_28",
                              "Give the wheels this platform tag and no other, and fail if the binaries do not qualify "
                              "for it. `--only-plat` is implied."};
}  // namespace repair_wheel_flag

ExitStatus run_repair_wheel(const Arguments& arguments) {
  RepairJob job = read_repair_job(arguments);
  job.folder = arguments[repair_wheel_flag::output];
  job.options.tags.requested = parse_requested_tag(arguments[repair_wheel_flag::plat]);
  repair_folder(arguments[repair_wheel_flag::input], job);
  return ExitStatus::done;
}

/// `profile_from_environment` and the profiles read these.
std::vector<Definition> pytorch_variables() {
  std::vector<Definition> variables{
      {"USE_CUDA", "With the value `1`, the profile is `pytorch-cuda`."},
      {"GPU_ARCH_TYPE, DESIRED_CUDA",
       "Without `USE_CUDA=1`, a type of `xpu` chooses `pytorch-xpu`. A type of `rocm`, or `rocm` anywhere in the "
       "second variable, chooses `pytorch-rocm`. Otherwise the profile is `pytorch-cpu`."},
      {"GPU_ARCH_VERSION",
       "The version of CUDA or ROCm. For CUDA it is otherwise that of the runtime which the wheel links."},
      {"USE_NVIDIA_PYPI_LIBS", "With the value `0`, CUDA's libraries are bundled, and not left to NVIDIA's wheels."},
      {"BUILD_BUNDLE_PTXAS",
       "With the value `1`, the wheel must have `torch/bin/ptxas`, which is taken from the toolkit if it is missing."},
      {"CUDA_HOME", "The CUDA toolkit, in place of `/usr/local/cuda`."},
      {"ROCM_HOME",
       "The ROCm install, in place of `/opt/rocm`. A path with `_rocm_sdk` in it leaves ROCm's libraries to AMD's "
       "wheels. So does an unset variable, if the wheel requires `rocm`."},
      {"PYTORCH_ROCM_ARCH", "The GPUs whose kernels are kept. It is required when ROCm is bundled."},
      {"AMDGPU_IDS",
       "The file with libdrm's table of GPU names, in place of `share/libdrm/amdgpu.ids` under `/opt/amdgpu` or the "
       "ROCm install."},
      {"ACL_ROOT_DIR", "The folder whose `build` holds the Arm Compute Library, in place of `/acl`."},
      {"OpenBLAS_HOME", "The folder whose `lib` holds OpenBLAS, in place of `/opt/OpenBLAS`."}};
  std::ranges::copy(repair_variables(), std::back_inserter(variables));
  return variables;
}

}  // namespace

Command repair_wheel_command() {
  return {.name = "repair_wheel",
          .summary = "Repair PyTorch's wheels, in place of its repair_wheel.py.",
          .description = R"(
            Each wheel that is directly in IN_DIR gives one wheel in OUT_DIR. The shared libraries that PyTorch needs
            are copied from this machine into `torch/lib`, which is called bundling, and the wheel gets a manylinux
            tag. Nothing is written until every wheel has passed.

            A built-in profile says which libraries those are. Unless `--profile` names one, the variables of
            PyTorch's builds choose it. `repair_wheel` and `truewheel repair_wheel` are the same command.)",
          .options = concat(
              {{repair_wheel_flag::input, repair_wheel_flag::output, repair_wheel_flag::plat}, repair_options()}),
          .variables = pytorch_variables(),
          .exit_statuses = repair_exit_statuses(),
          .examples = {{"Repair a build for the CPU.", "repair_wheel dist artifacts"},
                       {"Repair a build for CUDA 13.", "USE_CUDA=1 GPU_ARCH_VERSION=13.0 repair_wheel dist artifacts"}},
          .run = run_repair_wheel};
}

}  // namespace truewheel
