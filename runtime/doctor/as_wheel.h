// The audit of `check`, over a distribution that is installed.
#pragma once

#include "runtime/doctor/examination.h"

namespace truewheel {

struct AsWheel {
  WheelContents contents;
  MemberAccess access;
  std::optional<std::vector<Distribution>> others;
};

/// A wheel that is tagged for the environment's Python and machine, and that requires its `lenders` in any version.
AsWheel as_wheel(const Installed& installed, const InstalledSet& lenders, const Environment& environment);
/// The path in RECORD of one of its members.
std::string recorded_for(const std::string& member);

/// Every finding of `audit_binaries` for that wheel, with members named as RECORD names them.
std::vector<Finding> audit_as_wheel(const Installed& installed, const InstalledSet& lenders,
                                    const Environment& environment);

/// Whether such a finding holds on this machine and matters once the wheel is installed. Those about needed libraries
/// do not: `audit_loads` has the last word on them.
bool matters_here(const Finding& finding, const Installed& installed, const Environment& environment);

/// The file that such a finding keeps from loading; null for other findings.
const DiskFile* file_stopped_by(const Finding& finding, const Installed& installed, const MachineLoader& loader);

/// Adds it with a remedy for the wheel's user, where its own is for the wheel's maker.
void add_for_user(const Finding& finding, Findings& findings);
/// Adds it as a note, for a file that the distribution can do without.
void add_as_optional(const Finding& finding, Findings& findings);

}  // namespace truewheel
