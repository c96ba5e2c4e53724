// The edits that change text and names. Each builds on what the plan already has for a member.
#pragma once

#include <string>
#include <vector>

#include "bundler/manifest/manifest.h"
#include "bundler/plan/plan.h"
#include "formats/patch/patch_series.h"

namespace truewheel {

/// The wheel that an edit is planned for.
struct EditedWheel {
  const WheelContents& contents;
  const MemberAccess& access;
};

void plan_patches(const EditedWheel& wheel, const std::vector<Patch>& patches, Plan& plan);
void plan_requirement(const EditedWheel& wheel, const std::string& requirement, Plan& plan);
void plan_added_requirement(const EditedWheel& wheel, const std::string& requirement, Plan& plan);
void plan_platforms(const EditedWheel& wheel, const std::vector<std::string>& platforms, Plan& plan);
/// An empty `tag` removes the wheel's.
void plan_build_tag(const EditedWheel& wheel, const std::string& tag, Plan& plan);

/// Call it last: it also moves what the plan adds to the folders that are named for the version.
void plan_local_version(const EditedWheel& wheel, const std::string& label, Plan& plan);

/// Takes a byte order mark off METADATA and WHEEL. Call it after the tags are planned.
void plan_mark_removal(const WheelContents& wheel, Plan& plan);

/// Makes these the content of `truewheel.json`. Call it before the others.
void plan_declarations(const WheelContents& wheel, const Manifest& declarations, Plan& plan);

}  // namespace truewheel
