#include "formats/deflate/spool.h"

namespace truewheel {

bool Spool::reserve_memory(uint64_t size) {
  constexpr uint64_t memory_allowance = 32 << 20;
  const std::scoped_lock lock(mutex_);
  if (size > memory_allowance - held_size_) return false;
  held_size_ += size;
  return true;
}

Extent Spool::hold(std::string bytes) {
  const std::scoped_lock lock(mutex_);
  const MemorySource& source = held_sources_.emplace_back(held_.emplace_back(std::move(bytes)));
  return {&source, 0, source.size()};
}

Extent Spool::reserve_in_file(uint64_t size) {
  const std::scoped_lock lock(mutex_);
  if (!file_) file_ = std::make_unique<File>(File::create(scratch_.new_path()));
  file_size_ += size;
  return {file_.get(), file_size_ - size, size};
}

Extent Spool::add(std::string_view bytes) {
  if (reserve_memory(bytes.size())) return hold(std::string(bytes));
  const Extent extent = reserve_in_file(bytes.size());
  file_->write_at(extent.offset, bytes);
  return extent;
}

Extent Spool::add(const ByteSource& bytes) {
  const uint64_t size = bytes.size();
  if (reserve_memory(size)) return hold(bytes.read(0, size));
  const Extent extent = reserve_in_file(size);
  uint64_t offset = extent.offset;
  bytes.stream(0, size, [&](std::string_view piece) {
    file_->write_at(offset, piece);
    offset += piece.size();
  });
  return extent;
}

}  // namespace truewheel
