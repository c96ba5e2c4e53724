// Runtimes of which a process should have one. Copies of OpenMP each start a thread for every core, and copies of
// CUDA's runtime each keep their own current device and last error.
#pragma once

#include "runtime/doctor/examination.h"

namespace truewheel {

/// Counts the copies that the audited distributions carry or load.
void audit_runtimes(const MachineLoader& loader, const InstalledSet& audited, Findings& findings);

}  // namespace truewheel
