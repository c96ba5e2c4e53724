#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes/extent.h"
#include "base/system/file.h"
#include "base/system/scratch.h"

namespace truewheel {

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
