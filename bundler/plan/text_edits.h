// The edits that change text and names. Each builds on what the plan already has for a member.
#pragma once

#include <string>
#include <vector>

#include "bundler/plan/plan.h"
#include "formats/patch/patch_series.h"
#include "repair/wheel/wheel.h"

namespace truewheel {

void plan_patches(const Wheel& wheel, const std::vector<Patch>& patches, Plan& plan);
void plan_requirement(const Wheel& wheel, const std::string& requirement, Plan& plan);
void plan_platforms(const Wheel& wheel, const std::vector<std::string>& platforms, Plan& plan);
/// Call it last: it also moves what the plan adds to the folders that are named for the version.
void plan_local_version(const Wheel& wheel, const std::string& label, Plan& plan);

}  // namespace truewheel
