// What `repair` and `repair_wheel` share: their flags, and the flow from wheels to wheels.
#pragma once

#include "bundler/plan/repair_plan.h"
#include "cli/parser/command.h"

namespace truewheel {

struct RepairJob {
  std::vector<std::string> wheels;
  std::string folder;
  RepairOptions options;
  std::optional<int> level;
  std::optional<std::string> report;
  bool dry_run = false;
  bool allow_pure = false;
  bool may_edit = true;
};

/// All but the wheels, the output folder and `--plat`.
std::vector<Option> repair_options();
RepairJob read_repair_job(const Arguments& arguments);

/// All the wheels are written, or none. Returns the paths of the outputs.
std::vector<std::string> run_repair_job(const RepairJob& job);

}  // namespace truewheel
