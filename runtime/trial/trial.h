// `try`: installs a wheel in scratch, runs it, and reports what it took from outside.
// evidence.h gives the order of the runs. ending_findings.cpp and outsider_findings.cpp give the severities.
#pragma once

#include "base/text/output_format.h"
#include "runtime/trial/job.h"

namespace truewheel {

/// Prints the report, and returns whether the wheel passed.
bool try_wheel(const TrialJob& job, OutputFormat format);

}  // namespace truewheel
