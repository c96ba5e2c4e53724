// PyTorch's `repair_wheel.py`: its two arguments, and its variables to choose a profile.
#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "repair/flow/repair_job.h"

namespace truewheel {
namespace {

std::string profile_from_environment() {
  const auto setting = [](const char* name) { return lowercase(trim(environment_variable(name).value_or(""))); };
  if (setting("USE_CUDA") == "1") return "pytorch-cuda";
  if (setting("GPU_ARCH_TYPE") == "xpu") return "pytorch-xpu";
  if (setting("GPU_ARCH_TYPE") == "rocm" || has_text(setting("DESIRED_CUDA"), "rocm")) return "pytorch-rocm";
  return "pytorch-cpu";
}

ExitStatus run_repair_wheel(const Arguments& arguments) {
  RepairJob job = read_repair_job(arguments);
  const std::string input_folder = *arguments.value("IN_DIR");
  for (const std::string& name : list_folder(input_folder, ".whl")) job.wheels.push_back(join_path(input_folder, name));
  if (job.wheels.empty()) {
    fail("there is no wheel in `{}`{}", input_folder, is_folder(input_folder) ? "" : ", which is not a folder");
  }
  job.folder = *arguments.value("OUT_DIR");
  if (!job.options.manifest.profile) job.options.manifest.profile = profile_from_environment();
  job.options.tags.requested = parse_requested_tag(arguments.value("--plat").value_or("manylinux_2_28"));
  job.options.tags.only_requested = true;
  job.options.tags.replace_old = true;
  run_repair_job(job);
  if (!job.dry_run) {
    log_info("{} in {}", counted(list_folder(job.folder, ".whl").size(), "wheel", "wheels"), job.folder);
  }
  return ExitStatus::done;
}

}  // namespace

Command repair_wheel_command() {
  return {.name = "repair_wheel",
          .summary = "Repair PyTorch wheels, as PyTorch's script of this name does.",
          .examples = {"repair_wheel dist /artifacts", "USE_CUDA=1 GPU_ARCH_VERSION=13.0 repair_wheel dist /artifacts"},
          .options = all_of({{{"IN_DIR", "", "The folder with the wheels", false, true},
                              {"OUT_DIR", "", "Where to write them", false, true},
                              {"--plat", "TAG", "The one tag to give them (default: manylinux_2_28)"}},
                             repair_options()}),
          .run = run_repair_wheel};
}

}  // namespace truewheel
