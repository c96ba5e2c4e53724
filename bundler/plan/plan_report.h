#pragma once

#include <string>
#include <vector>

#include "bundler/plan/plan.h"

namespace truewheel {

struct PlannedWheel {
  std::string input;
  Plan plan;
};

/// For people: one line for each change, with its reason.
std::string plan_text(const PlannedWheel& planned);
/// For programs: the JSON of `--report`.
std::string plan_report(const std::vector<PlannedWheel>& wheels);
/// What was bundled, from where, why and how large, largest first.
std::string bundle_summary(const Plan& plan);

}  // namespace truewheel
