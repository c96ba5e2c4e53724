// What the findings of `audit_as_wheel` mean for the user of an installed wheel.
//
// That audit speaks to a wheel's maker, of every machine that its tags promise. Here there is one machine: segments
// that are aligned to 4 KiB are a finding there, and matter here only if this kernel's pages are larger.
#pragma once

#include "runtime/doctor/examination.h"

namespace truewheel {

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
