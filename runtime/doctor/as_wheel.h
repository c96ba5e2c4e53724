// The audit of `check`, over a distribution that is installed.
#pragma once

#include "runtime/doctor/examination.h"

namespace truewheel {

/// Every finding of `audit_binaries`, with members named as RECORD names them. The distribution stands for a wheel that
/// is tagged for the environment's Python and machine, and that requires its `lenders` in any version.
std::vector<Finding> audit_as_wheel(const Installed& installed, const InstalledSet& lenders,
                                    const Environment& environment);

/// Whether such a finding holds on this machine and matters once the wheel is installed. Those about needed libraries
/// do not: `audit_loads` has the last word on them.
bool matters_here(const Finding& finding, const Installed& installed, const Environment& environment);

/// Adds it with a remedy for the wheel's user, where its own is for the wheel's maker.
void add_for_user(const Finding& finding, Findings& findings);

}  // namespace truewheel
