#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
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
  Extent add(std::string_view bytes);
  Extent add(const ByteSource& bytes);

 private:
  bool reserve_memory(uint64_t size);
  Extent hold(std::string bytes);
  Extent reserve_in_file(uint64_t size);

  ScratchFolder& scratch_;
  std::mutex mutex_;
  std::deque<std::string> held_;
  std::deque<MemorySource> held_sources_;
  uint64_t held_size_ = 0;
  std::unique_ptr<File> file_;
  uint64_t file_size_ = 0;
};

}  // namespace truewheel
