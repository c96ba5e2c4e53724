// docs/reference/try.md lists the codes, and docs/reference/json.md the verdicts.
#pragma once

#include <string>
#include <vector>

#include "runtime/trial/trial_findings.h"

namespace truewheel {

struct Verdict {
  std::string name;                    // "passed", "outside", or the name of an `Ending`.
  std::vector<TrialFinding> findings;  // The worst first.

  bool passed() const { return name == "passed"; }
};

Verdict judge_trial(const Stage& stage, const Evidence& evidence);

}  // namespace truewheel
