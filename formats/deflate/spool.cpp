#include "formats/deflate/spool.h"

namespace truewheel {

Extent Spool::add(std::string bytes) {
  constexpr uint64_t memory_allowance = 32 << 20;
  const uint64_t size = bytes.size();
  std::unique_lock lock(mutex_);
  if (held_size_ + size <= memory_allowance) {
    held_size_ += size;
    return {&held_sources_.emplace_back(held_.emplace_back(std::move(bytes))), 0, size};
  }
  if (!file_) file_.emplace(File::create(scratch_.new_path()));
  const Extent extent{&*file_, file_size_, size};
  file_size_ += size;
  lock.unlock();
  file_->write_at(extent.offset, bytes);
  return extent;
}

}  // namespace truewheel
