// Compares two wheels that no plan connects, so that what was renamed must be told from their names.
#pragma once

#include <string>

#include "repair/compare/comparison.h"

namespace truewheel {

/// Members of `.dist-info` and `.data` are paired even when the versions in those names differ.
Comparison compare_wheels(const Wheel& old_wheel, const Wheel& new_wheel);

inline bool is_same(const Comparison& comparison) {
  return comparison.added.empty() && comparison.removed.empty() && comparison.changed.empty() && !comparison.reordered;
}

}  // namespace truewheel
