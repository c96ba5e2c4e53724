// The runs of a trial. A sound wheel takes one.
//
// 1. Away: with the machine hidden, and `LD_LIBRARY_PATH` cleared. This run decides whether the wheel works.
// 2. At home, only if the first failed or sought something that the machine has. It shows all that the wheel would
//    take, where the first stopped at one thing.
// 3. Away again, only if the second passed and used files that are not the wheel's concern, such as the plugins of an
//    excluded library. Those are then shown, and this run takes the place of the first.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/trial/outsiders.h"

namespace truewheel {

struct Evidence {
  Run away;
  std::string why_not_hidden;
  std::optional<bool> passes_at_home;  // Nothing when that was not tried.
  Outsiders outsiders;
  /// What the first run sought in vain and the second found, with no file of the wheel to put it down to.
  std::vector<std::string> unexplained;
};

Evidence gather_evidence(Stage& stage);

}  // namespace truewheel
