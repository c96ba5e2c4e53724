// What a wheel has lost, or newly asks of a machine, since an earlier release.
// Each rule is stated in its own file, such as regression_libc.cpp. docs/reference/check.md has a summary.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundler/audit/audit.h"

namespace truewheel {

/// What the scan of the baseline must survey. That of the wheel needs all there is.
Surveys baseline_surveys(uint64_t wheel_size, uint64_t baseline_size);

/// What the names of the other wheels and baselines of a run say about one comparison.
struct BaselineStanding {
  enum class Age { as_meant, same_for_want_of_earlier, later };
  /// `added`: another wheel of the run serves the baseline's Python. `replaced`: none does.
  enum class Python { shared, added, replaced };

  Age age = Age::as_meant;
  Python python = Python::shared;
  /// All the wheels that are checked together: another of them may serve the users of an older libc.
  std::vector<WheelName> beside;
  /// The file name of a wheel for an older libc, which the baseline's release had and this one seems to lack.
  std::optional<std::string> dropped_wheel;
};

void audit_regressions(const WheelContents& wheel, const WheelContents& baseline, const BaselineStanding& standing,
                       const AuditOptions& options, Findings& findings);

/// A note, since a release may be the first for its platform. `why` is about the nearest baseline.
void report_no_baseline(const std::string& why, Findings& findings);

}  // namespace truewheel
