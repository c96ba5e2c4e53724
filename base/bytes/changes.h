#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes/byte_source.h"

namespace truewheel {

struct Range {
  uint64_t begin;
  uint64_t end;

  uint64_t size() const { return end - begin; }
};

/// Where `after` differs from `before` at the same offset, in order and to the nearest 4 KiB. What only one of them
/// has counts as changed.
std::vector<Range> changed_ranges(const ByteSource& before, const ByteSource& after);

}  // namespace truewheel
