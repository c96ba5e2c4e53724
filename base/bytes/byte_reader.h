// The one door to raw bytes. Bytes travel as `std::string_view`; every read is checked against the end.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/errors/error.h"

namespace truewheel {

/// Whether `size` bytes at `offset` lie within `total`, without overflowing.
inline bool fits(uint64_t offset, uint64_t size, uint64_t total) {
  return offset <= total && size <= total - offset;
}

/// A cursor over one record or table. `what` names it in the error for a short read, and must outlive the reader.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, std::string_view what, bool big_endian = false)
      : bytes_(bytes), what_(what), big_endian_(big_endian) {}

  std::string_view take(uint64_t size) {
    if (size > remaining()) fail("{} is cut short", what_);
    const std::string_view taken = bytes_.substr(position_, size);
    position_ += size;
    return taken;
  }

  uint64_t integer(size_t size) {
    const std::string_view bytes = take(size);
    uint64_t value = 0;
    for (size_t i = 0; i < size; ++i) {
      value = (value << 8) | static_cast<uint8_t>(bytes[big_endian_ ? i : size - 1 - i]);
    }
    return value;
  }

  uint8_t u8() { return static_cast<uint8_t>(integer(1)); }
  uint16_t u16() { return static_cast<uint16_t>(integer(2)); }
  uint32_t u32() { return static_cast<uint32_t>(integer(4)); }
  uint64_t u64() { return integer(8); }
  void skip(uint64_t size) { take(size); }
  size_t position() const { return position_; }
  size_t remaining() const { return bytes_.size() - position_; }

 private:
  std::string_view bytes_;
  std::string_view what_;
  bool big_endian_;
  size_t position_ = 0;
};

}  // namespace truewheel
