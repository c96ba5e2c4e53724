// The options that `repair` and `repair_wheel` share: all but the wheels, the output folder and `--plat`.
#pragma once

#include <vector>

#include "cli/parser/command.h"
#include "repair/flow/repair_job.h"

namespace truewheel {

std::vector<Option> repair_options();
RepairJob read_repair_job(const Arguments& arguments);

std::vector<Definition> repair_variables();
std::vector<Definition> repair_exit_statuses();

}  // namespace truewheel
