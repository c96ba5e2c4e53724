// Telling libraries of one name apart.
#pragma once

#include "bundler/resolve/resolution.h"

namespace truewheel {

struct Namesake {
  Binary* chosen;
  bool is_linked_build = false;
  const Binary* rival = nullptr;  // A different build that is just as near, when nothing says which was linked.
};

/// The member that is the same build as `linked`, the machine's copy, which may be null; or else the nearest to
/// `needer`.
Namesake choose_namesake(const std::vector<Binary*>& namesakes, const Binary& needer, const Binary* linked);

}  // namespace truewheel
