// What goes wrong when this machine's loader loads the installed binaries.
#pragma once

#include "runtime/doctor/examination.h"
#include "runtime/loading/essential.h"

namespace truewheel {

/// What `audit_as_wheel` found, for each distribution that is audited.
using WheelFindings = std::map<const Installed*, std::vector<Finding>>;

/// Libraries that are absent, out of reach, too old or shadowed, for the distributions in `of_wheels`. Where a library
/// is installed and the loader does not find it, their audit says whether an import has loaded it by then.
void audit_loads(const Environment& environment, const WheelFindings& of_wheels, Essentials& essentials,
                 Diagnosis& diagnosis);

}  // namespace truewheel
