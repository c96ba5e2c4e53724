#include "formats/deflate/crc32.h"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>

namespace truewheel {

uint32_t update_crc32(uint32_t crc, std::string_view bytes) {
  return bytes.empty() ? crc : libdeflate_crc32(crc, bytes.data(), bytes.size());
}

uint32_t update_crc32(uint32_t crc, const ByteSource& source, Range range) {
  source.stream(range.begin, range.size(), [&](std::string_view piece) { crc = update_crc32(crc, piece); });
  return crc;
}

// A CRC is linear: what a change does to the CRC of its own range, it does to that of the whole, once it is carried
// over the bytes that follow.
uint32_t crc32_after_changes(uint32_t crc_before, const ByteSource& before, const ByteSource& after,
                             const std::vector<Range>& changes) {
  const uint64_t old_size = before.size();
  if (after.size() < old_size) return update_crc32(0, after, {0, after.size()});
  uint32_t crc = crc_before;
  Range range{0, 0};
  for (const Range& change : changes) {
    range = {std::clamp(change.begin, range.end, old_size), std::clamp(change.end, range.end, old_size)};
    const uint32_t difference = update_crc32(0, before, range) ^ update_crc32(0, after, range);
    crc ^= static_cast<uint32_t>(crc32_combine(difference, 0, static_cast<z_off_t>(old_size - range.end)));
  }
  return update_crc32(crc, after, {old_size, after.size()});
}

}  // namespace truewheel
