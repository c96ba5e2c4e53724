#include "bundler/plan/edit_plan.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/audit/damage.h"
#include "bundler/plan/platforms.h"
#include "formats/python/build_tag.h"
#include "formats/python/site_packages.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

/// Plain `linux` and `any` promise nothing about the user's libraries.
bool promises_libraries(const std::string& platform) {
  const std::optional<PlatformTag> tag = parse_platform_tag(platform);
  return tag && tag->libc();
}

/// A requirement, extra or marker that is gone may be what brought a sibling that some binary needs.
bool drops_requirement(const WheelContents& wheel, const Plan& plan) {
  const std::optional<std::string> edited = plan.edited_text(wheel.dist_info + "/METADATA");
  if (!edited) return false;
  const std::vector<Requirement> after = requirements_of(Metadata(*edited));
  return std::ranges::any_of(requirements_of(Metadata(wheel.metadata)), [&](const Requirement& old) {
    return std::ranges::none_of(after, [&](const Requirement& kept) {
      return kept.name == old.name && kept.extras == old.extras && kept.marker == old.marker;
    });
  });
}

bool plans_no_change(const WheelContents& wheel, const Plan& plan) {
  return plan.additions.empty() && plan.text_edits.empty() && plan.renames.empty() &&
         plan.output_name.file_name() == wheel.name.file_name();
}

}  // namespace

std::string parse_local_version(std::string_view typed) {
  const std::string_view label = trim(typed);
  if (label.empty()) return "";
  const std::optional<std::string> normal = parse_local_label(label.substr(label.starts_with('+') ? 1 : 0));
  if (!normal) refuse("`{}` is not a local version, which has letters and digits between dots", label);
  return *normal;
}

std::string parse_build_tag(std::string_view typed) {
  const std::string_view tag = trim(typed);
  if (!tag.empty() && !is_build_tag(tag)) {
    refuse("`{}` is not a build tag, which is a number and then any letters, digits, `_` or `.`", tag);
  }
  return std::string(tag);
}

Plan plan_edit(const WheelContents& wheel, const MemberAccess& access, const EditOptions& options,
               SourceFiles& sources) {
  const EditedWheel edited{wheel, access};
  const bool retags = !options.platforms.empty();
  const std::vector<std::string> platforms =
      retags ? complete_platforms(options.platforms, wheel) : wheel.name.platforms;
  Plan plan{.output_name = wheel.name};

  if (options.injection) plan_injection(edited, *options.injection, platforms, options.declarations, sources, plan);
  plan_patches(edited, options.patches, plan);
  for (const std::string& requirement : options.requirements) plan_requirement(edited, requirement, plan);
  for (const std::string& requirement : options.added_requirements) plan_added_requirement(edited, requirement, plan);
  if (retags) {
    require_readable_binaries(wheel, options.declarations);
    require_binaries_run(wheel, platforms);
    plan_platforms(edited, platforms, plan);
    if (std::ranges::any_of(platforms, promises_libraries)) plan.guarantee = Guarantee::earned_tags;
  }
  if (options.build_tag && !(options.tags_only_changed_wheels && plans_no_change(wheel, plan))) {
    plan_build_tag(edited, *options.build_tag, plan);
  }
  if (options.local_version) plan_local_version(edited, *options.local_version, plan);

  if (wheel.declarations && drops_requirement(wheel, plan)) plan.affected = Affected::all_binaries;
  plan.keeps_input = plans_no_change(wheel, plan);
  return plan;
}

}  // namespace truewheel
