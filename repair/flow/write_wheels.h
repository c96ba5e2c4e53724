// The one flow of every command that writes a wheel:
//
//   scan -> plan -> apply -> audit -> commit
//
// Commands differ in how deep they scan and in their planner, and in nothing after that.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bundler/audit/audit.h"
#include "bundler/plan/plan_report.h"
#include "formats/elf/editor/elf_editor.h"
#include "repair/apply/compression.h"
#include "repair/wheel/scan.h"

namespace truewheel {

using Planner = std::function<Plan(const WheelContents& wheel, const MemberAccess& access)>;

struct WriteJob {
  std::vector<std::string> wheels;
  std::string folder;
  /// With `everything`, the whole archive is made sound: RECORD is hashed afresh, and links become copies.
  ScanDepth depth = ScanDepth::names;
  Planner planner;
  AuditOptions audit;
  Compression compression;
  Patcher patcher = Patcher::native;
  std::optional<std::string> report;        // Where to save the plans as JSON.
  std::optional<std::string> debug_folder;  // For plans that ask for a `DebugSplit`.
  bool dry_run = false;
  bool skip_unchanged = false;  // Otherwise a wheel that needs no change is copied.
};

struct WrittenWheel {
  PlannedWheel planned;
  std::optional<std::string> path;  // Nothing after a dry run, and for a wheel that was skipped.
};

/// All the wheels and debug files are written or none is, and the problems of every wheel are reported together. It is
/// an error if a wheel, or a file that goes into one, changes meanwhile.
std::vector<WrittenWheel> write_wheels(const WriteJob& job);

}  // namespace truewheel
