#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/system/file.h"
#include "base/system/scratch.h"

namespace truewheel {

/// A range of bytes that live elsewhere: in an input wheel, or in a `Spool`.
struct Extent {
  const ByteSource* source;
  uint64_t offset;
  uint64_t length;
};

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

uint64_t total_length(const std::vector<Extent>& extents);

/// Holds newly compressed data until the archive is written: the first few megabytes in memory, the rest in a
/// scratch file. Threads may share it.
class Spool {
 public:
  explicit Spool(ScratchFolder& scratch) : scratch_(scratch) {}
  Extent add(std::string bytes);

 private:
  ScratchFolder& scratch_;
  std::mutex mutex_;
  std::deque<std::string> held_;
  std::deque<MemorySource> held_sources_;
  uint64_t held_size_ = 0;
  std::optional<File> file_;
  uint64_t file_size_ = 0;
};

}  // namespace truewheel
