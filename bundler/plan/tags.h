#pragma once

#include "bundler/plan/plan.h"
#include "bundler/policy/target.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

struct TagOptions {
  std::optional<PlatformTag> requested;  // Nothing for `auto`.
  bool only_requested = false;           // Add no more compatible tag.
  bool replace_old = false;              // Keep none of the wheel's own tags.
  bool update = true;
  bool check_isa = true;
};

/// Parses `--plat`; nothing for "auto". Refuses what is not a manylinux or musllinux tag.
std::optional<PlatformTag> parse_requested_tag(const std::string& text);

/// The policy whose libraries are left to the user's system: the requested one, or else the most lenient.
Policy bundling_policy(const WheelContents& wheel, const Target& target, const TagOptions& options);

/// Gives the plan the tags that the final contents earn. Refuses, with the reasons, when `bundling` is not earned.
void plan_tags(const WheelContents& wheel, const Target& target, const Policy& bundling, const Resolution& resolution,
               const TagOptions& options, Plan& plan);

/// Plans one field of WHEEL, on top of what the plan changes there already.
void set_wheel_field(const WheelContents& wheel, const std::string& field, const std::vector<std::string>& values,
                     const std::string& reason, Plan& plan);

/// Sets the platforms in the output's name and in WHEEL.
void retag(const WheelContents& wheel, const std::vector<std::string>& platforms, Plan& plan);

}  // namespace truewheel
