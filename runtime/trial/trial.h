// `try`: installs a wheel in scratch, runs it, and reports what it took from outside. docs/reference/try.md has the
// rules.
#pragma once

#include "base/text/output_format.h"
#include "runtime/trial/job.h"

namespace truewheel {

/// Prints the report, and returns whether the wheel passed.
bool try_wheel(const TrialJob& job, OutputFormat format);

}  // namespace truewheel
