// Symbols that the audit of a wheel must take on trust: those of Python, and of this machine's own libraries.
#pragma once

#include "runtime/doctor/examination.h"
#include "runtime/loading/essential.h"

namespace truewheel {

/// Binds what each essential module loads, where all of it is found. A symbol is missing only if no installed binary
/// has it either, and the package does not set `RTLD_` flags. Files that have an error already, or that
/// this Python never imports, are passed over.
void audit_bindings(const Environment& environment, const InstalledSet& audited, Essentials& essentials,
                    Diagnosis& diagnosis);

}  // namespace truewheel
