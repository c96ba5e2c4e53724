// Which of the distributions at hand an installer would put beside a wheel.
//
// Requirements are followed through extras, with markers evaluated for each of the wheel's installations. A
// distribution is required if some installation brings it, and has a conflict if none of those allows its version.
// What it requires shares the conflict: under `cuda-toolkit[cudart]==12.8.*`, the runtime that cuda-toolkit 13.2.2
// brought says nothing of what a user will get.
#pragma once

#include <string>
#include <vector>

#include "bundler/contents/wheel_contents.h"
#include "formats/python/distribution.h"
#include "formats/python/requirement.h"

namespace truewheel {

struct RequiredDistribution {
  const Distribution* distribution;
  std::string via;       // The wheel's own requirement that leads to it; empty when that is the distribution itself.
  std::string conflict;  // Why an installer would not choose it; empty when it would.
  std::vector<std::string> left_out_on;  // The wheel's Pythons on which no requirement leads to it.
  /// For one that was given as a wheel: it has a requirement that applies and is not at hand.
  bool lacks_a_requirement = false;
};

/// Which of the wheel's own extras the user is taken to ask for.
enum class OwnExtras { none, any };

/// Nearest first, each once, and never the wheel's own. The result points into `installed`.
std::vector<RequiredDistribution> required_distributions(const WheelContents& wheel,
                                                         const std::vector<Distribution>& installed,
                                                         OwnExtras extras = OwnExtras::none);

/// The wheel's own `Requires-Dist` that apply to some installation, without extras.
std::vector<Requirement> applying_requirements(const WheelContents& wheel);

}  // namespace truewheel
