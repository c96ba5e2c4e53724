// Small changes to finished wheels. Each is only a way to make a `Plan`; the one writer does the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundler/manifest/manifest_reader.h"
#include "bundler/plan/plan.h"
#include "bundler/plan/injection.h"
#include "formats/patch/patch_series.h"

namespace truewheel {

struct Mend {
  std::optional<Injection> injection;
  std::vector<Patch> patches;
  std::vector<std::string> requirements;
  std::optional<std::string> local_version;  // In normal form; empty removes the label.
  std::vector<std::string> platforms;
  /// Says which libraries come from outside the wheel, when binaries are judged.
  ManifestSources declarations;
  bool check_isa = true;

  bool changes_metadata() const { return !requirements.empty() || local_version || !platforms.empty(); }
  bool empty() const { return !injection && patches.empty() && !changes_metadata(); }
};

/// Reads only the members that the mend concerns.
Plan plan_mend(const Wheel& wheel, const Mend& mend);

struct MendOutput {
  std::string folder;
  bool skip_unchanged = false;  // Otherwise a wheel that needs no change is copied.
  bool dry_run = false;         // Prints the plans instead.
};

struct MendedWheel {
  std::string path;  // That of the input, unless `written`.
  bool written = false;
};

/// All or nothing, with the problems of every wheel reported together.
std::vector<MendedWheel> mend_wheels(const std::vector<std::string>& paths, const Mend& mend, const MendOutput& output);

}  // namespace truewheel
