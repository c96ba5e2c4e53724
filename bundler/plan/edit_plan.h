// The planner of `inject`, `edit` and `index hotfix`: small changes to a finished wheel, which edit no ELF file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundler/plan/injection.h"

namespace truewheel {

struct EditOptions {
  std::optional<Injection> injection;
  std::vector<Patch> patches;
  std::vector<std::string> requirements;
  std::vector<std::string> added_requirements;
  std::optional<std::string> local_version;  // In normal form; empty removes the label.
  std::vector<std::string> platforms;
  std::optional<std::string> build_tag;  // Empty removes it.
  /// The build tag is only for a wheel that something else changes.
  bool tags_only_changed_wheels = false;

  /// Say which libraries come from outside the wheel, for an injection or new tags.
  ManifestSources declarations;
  bool check_isa = true;

  bool changes_metadata() const {
    return !requirements.empty() || !added_requirements.empty() || local_version || !platforms.empty() || build_tag;
  }
  bool empty() const { return !injection && patches.empty() && !changes_metadata(); }
};

/// What `--local-version` gives, in normal form. Refuses anything but a label or nothing.
std::string parse_local_version(std::string_view typed);
/// The same for `--build-tag`.
std::string parse_build_tag(std::string_view typed);

/// `wheel` need hold ELF facts only when there are new `platforms`.
Plan plan_edit(const WheelContents& wheel, const MemberAccess& access, const EditOptions& options,
               SourceFiles& sources);

}  // namespace truewheel
