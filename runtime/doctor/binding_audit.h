// Symbols that the audit of a wheel must take on trust: those of Python, and of this machine's own libraries.
#pragma once

#include "runtime/doctor/arrivals.h"
#include "runtime/loading/essential.h"

namespace truewheel {

/// Binds what each module loads, where all of it is found. An unbound symbol is an error, unless the module is optional
/// or something that comes before it may define the symbol: then it is a note. Files that have an error already, or
/// that this Python never imports, are passed over.
void audit_bindings(const Environment& environment, const InstalledSet& audited, Essentials& essentials,
                    Arrivals& arrivals, Diagnosis& diagnosis);

}  // namespace truewheel
