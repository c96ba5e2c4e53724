#pragma once

#include "bundler/plan/repair_plan.h"

namespace truewheel {

/// Resolves the finished wheel again, with nothing of this machine and only its own record for declarations. Fails
/// unless each need is met by the planned file, every declaration is met, every tag is earned and no build path is
/// left.
void verify_repair(const WheelContents& finished, const Plan& plan, const RepairOptions& options);

}  // namespace truewheel
