// The frontier is the furthest byte that has been read. The CRC and the observer get only what lies beyond it, so each
// sees every byte once, however the reads jump about. An ELF file's dynamic table may be at 90 MB and its strings at
// 1 MB: the first read inflates 90 MB and saves windows on the way, and the second resumes at the last one before 1 MB.
#include "formats/zip/member_reader.h"

#include "formats/deflate/crc32.h"

namespace truewheel {

MemberReader::MemberReader(const ByteSource& archive, const ZipEntry& entry, ByteSink observe)
    : archive_(archive), entry_(entry), observe_(std::move(observe)) {
  if (!entry.deflated) return;
  inflater_ =
      std::make_unique<Inflater>(archive, entry.data_offset, entry.compressed_size,
                                 [this](BlockStart block, std::string_view window) { note_block(block, window); });
}

void MemberReader::note_block(BlockStart block, std::string_view window) {
  constexpr uint64_t block_spacing = 8192;
  const uint64_t checkpoint_spacing = std::max<uint64_t>(512 * 1024, entry_.size / 256);
  if (blocks_.empty() || block.offset >= blocks_.back().offset + block_spacing) blocks_.push_back(block);
  if (checkpoints_.empty() || block.offset >= checkpoints_.back().block.offset + checkpoint_spacing) {
    checkpoints_.push_back({block, std::string(window)});
  }
}

/// Leaves the reader at or before `offset`, as near as it can get without inflating.
void MemberReader::seek_towards(uint64_t offset) const {
  BlockStart target{.offset = std::min(offset, frontier_)};
  std::string_view window;
  if (inflater_) {
    if (checkpoints_.empty()) return;
    const auto offset_of = [](const Checkpoint& checkpoint) { return checkpoint.block.offset; };
    const Checkpoint& nearest = *(std::ranges::upper_bound(checkpoints_, target.offset, {}, offset_of) - 1);
    target = nearest.block;
    window = nearest.window;
  } else if (entry_.has_rare_method()) {
    target.offset = 0;
  }
  if (offset >= piece_offset_ && target.offset <= piece_offset_ + piece_.size()) return;
  if (inflater_) inflater_->resume(target, window);
  decoder_.reset();
  piece_ = {};
  piece_offset_ = target.offset;
}

bool MemberReader::advance(size_t wanted) const {
  piece_offset_ += piece_.size();
  piece_ = {};
  if (inflater_) {
    piece_ = inflater_->next(wanted);
  } else if (entry_.has_rare_method()) {
    if (!decoder_) decoder_ = std::make_unique<RareDecoder>(archive_, entry_);
    piece_ = decoder_->next();
  } else {
    stored_piece_.resize(std::min<uint64_t>({wanted, 256 * 1024, entry_.size - piece_offset_}));
    archive_.read_into(entry_.data_offset + piece_offset_, stored_piece_.data(), stored_piece_.size());
    piece_ = stored_piece_;
  }
  const uint64_t end = piece_offset_ + piece_.size();
  if (end > entry_.size) fail("it holds more than the {} bytes that its header gives", entry_.size);
  work_ += piece_.size();
  if (work_ / 32 > entry_.size + (8 << 20)) fail("its tables are too scattered to read");
  if (end > frontier_) {
    const std::string_view fresh = piece_.substr(frontier_ - piece_offset_);
    frontier_ = end;
    crc_ = update_crc32(crc_, fresh);
    if (observe_) observe_(fresh);
  }
  return !piece_.empty();
}

void MemberReader::read_into(uint64_t offset, char* buffer, size_t count) const {
  constexpr size_t first_look = 320;  // Enough for an ELF header, or for all that the kernel reads of a `#!` line.
  if (count > 0) seek_towards(offset);
  while (count > 0) {
    if (offset < piece_offset_ + piece_.size()) {
      const size_t copied = piece_.copy(buffer, count, offset - piece_offset_);
      offset += copied;
      buffer += copied;
      count -= copied;
    } else if (!advance(offset + count <= first_look ? first_look : SIZE_MAX)) {
      fail("it holds less than the {} bytes that its header gives", entry_.size);
    }
  }
}

void MemberReader::finish() {
  if (is_finished_) return;  // Going to the end again would drop the piece that the next read may want.
  seek_towards(frontier_);
  while (advance()) {
  }
  if (frontier_ != entry_.size) fail("it holds less than the {} bytes that its header gives", entry_.size);
  if (crc_ != entry_.crc) fail("bad CRC: its content has {:08x} and its header says {:08x}", crc_, entry_.crc);
  if (inflater_ && (inflater_->bit_position() + 7) / 8 != entry_.compressed_size) {
    fail("its compressed data ends before the size that its header gives");
  }
  is_finished_ = true;
}

void stream_member(const ZipArchive& archive, const ZipEntry& entry, const ByteSink& sink) {
  with_context("`" + entry.name + "`", [&] { MemberReader(*archive.file, entry, sink).finish(); });
}

std::string read_member(const ZipArchive& archive, const ZipEntry& entry) {
  if (entry.size > max_text_size) fail("`{}` is over the limit of {} MiB", entry.name, max_text_size >> 20);
  std::string content;
  content.reserve(entry.size);
  stream_member(archive, entry, [&](std::string_view piece) { content += piece; });
  return content;
}

}  // namespace truewheel
