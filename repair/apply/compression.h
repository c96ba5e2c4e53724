#pragma once

#include <optional>

#include "repair/apply/earlier_outputs.h"

namespace truewheel {

/// How the members that a plan adds or changes are compressed.
struct Compression {
  /// With a level, an edited member is compressed whole; without, its unchanged blocks are kept.
  std::optional<int> level;
  EarlierOutputs* earlier_outputs = nullptr;
};

}  // namespace truewheel
