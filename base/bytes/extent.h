#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes/byte_source.h"

namespace truewheel {

/// A range of bytes that live elsewhere, such as in an input wheel.
struct Extent {
  const ByteSource* source;
  uint64_t offset;
  uint64_t length;
};

/// An extent as a source of its own.
class ExtentSource final : public ByteSource {
 public:
  explicit ExtentSource(Extent extent) : extent_(extent) {}
  uint64_t size() const override { return extent_.length; }
  void read_into(uint64_t offset, char* buffer, size_t count) const override {
    extent_.source->read_into(extent_.offset + offset, buffer, count);
  }

 private:
  Extent extent_;
};

inline uint64_t total_length(const std::vector<Extent>& extents) {
  uint64_t total = 0;
  for (const Extent& extent : extents) total += extent.length;
  return total;
}

}  // namespace truewheel
