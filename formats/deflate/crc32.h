// The CRC-32 of ZIP members and of debug links.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/bytes/changes.h"

namespace truewheel {

uint32_t update_crc32(uint32_t crc, std::string_view bytes);
uint32_t update_crc32(uint32_t crc, const ByteSource& source, Range range);
/// The CRC of `after`, from that of `before`. Unless `after` is the shorter, only the `changes` of each are read.
/// Those are in order, and may overlap.
uint32_t crc32_after_changes(uint32_t crc_before, const ByteSource& before, const ByteSource& after,
                             const std::vector<Range>& changes);

}  // namespace truewheel
