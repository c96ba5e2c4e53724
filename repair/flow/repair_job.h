// `repair` and `repair_wheel`, as jobs for the one flow.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundler/plan/repair_plan.h"
#include "formats/elf/editor/elf_editor.h"

namespace truewheel {

struct RepairJob {
  std::vector<std::string> wheels;
  std::string folder;
  RepairOptions options;
  std::optional<int> compression_level;
  std::vector<std::string> reuse;  // Earlier outputs, or folders of them.
  Patcher patcher = Patcher::native;
  std::optional<std::string> report;
  std::optional<std::string> debug_folder;  // Given with `RepairOptions::split_debug_files`.
  bool dry_run = false;
};

/// Tells what was bundled, or prints the plans of a dry run.
void repair_wheels(const RepairJob& job);

/// As PyTorch's `repair_wheel.py`: every wheel in a folder, with the profile that the environment asks for unless the
/// job has one, and with the requested tag alone.
void repair_folder(const std::string& input_folder, RepairJob job);

}  // namespace truewheel
