#include "formats/deflate/compress.h"

#include <libdeflate.h>

#include "base/system/parallel.h"
#include "formats/deflate/seam_check.h"
#include "formats/deflate/seam_padding.h"

namespace truewheel {
namespace {

/// Each chunk starts with an empty window; at this size that costs under 0.1%.
constexpr uint64_t chunk_size = 4 << 20;
/// A shorter run of old blocks saves less time than its two seams cost in size.
constexpr uint64_t shortest_kept_run = 128 * 1024;

/// A stretch of the content. With `to.bit` above zero it is kept from the earlier stream; otherwise it is new.
struct Piece {
  BlockStart from;
  BlockStart to;

  bool kept() const { return to.bit > 0; }
  Range range() const { return {from.offset, to.offset}; }
};

/// Runs of old blocks that still decode to the content. The last block is never kept: it is marked as the last.
std::vector<Piece> kept_runs(const EarlierStream& earlier, uint64_t content_size) {
  std::vector<Piece> runs;
  auto change = earlier.changes.begin();
  for (size_t i = 0; i + 1 < earlier.blocks.size() && earlier.blocks[i + 1].offset <= content_size; ++i) {
    const Piece block{earlier.blocks[i], earlier.blocks[i + 1]};
    while (change != earlier.changes.end() && change->end + deflate_window <= block.from.offset) ++change;
    if (change != earlier.changes.end() && change->begin < block.to.offset) continue;
    if (!runs.empty() && runs.back().to.bit == block.from.bit) {
      runs.back().to = block.to;
    } else {
      runs.push_back(block);
    }
  }
  std::erase_if(runs, [](const Piece& run) { return run.range().size() < shortest_kept_run; });
  uint64_t kept = 0;
  for (const Piece& run : runs) kept += run.range().size();
  if (kept < content_size / 8) runs.clear();
  return runs;
}

/// Fills the gaps between `runs` with chunks. The last piece is always a chunk, even an empty one.
std::vector<Piece> cut_into_pieces(const std::vector<Piece>& runs, uint64_t content_size) {
  std::vector<Piece> pieces;
  uint64_t position = 0;
  const auto chunk_up_to = [&](uint64_t end) {
    for (uint64_t left = (end - position + chunk_size - 1) / chunk_size; left > 0; --left) {
      const uint64_t next = position + (end - position) / left;
      pieces.push_back({{.offset = position}, {.offset = next}});
      position = next;
    }
  };
  for (const Piece& run : runs) {
    chunk_up_to(run.from.offset);
    pieces.push_back(run);
    position = run.to.offset;
  }
  chunk_up_to(content_size);
  if (pieces.empty() || pieces.back().kept()) pieces.push_back({{.offset = position}, {.offset = position}});
  return pieces;
}

/// One thread's compressor and buffers, kept because mapping fresh pages for each chunk is slow.
struct Workspace {
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor{nullptr,
                                                                                      libdeflate_free_compressor};
  int level = -1;
  std::string input;
  std::string output;
};

char* with_room(std::string& buffer, size_t size) {
  if (buffer.size() < size) buffer.resize(size);
  return buffer.data();
}

/// libdeflate marks its last block as the end of the stream; unless the chunk is `last`, that mark is taken off.
std::string compress_chunk(const ByteSource& content, Range range, int level, bool last) {
  thread_local Workspace space;
  if (space.level != level) space.compressor.reset(libdeflate_alloc_compressor(level));
  if (!space.compressor) fail("libdeflate has no compressor for level {}", level);
  space.level = level;
  const std::string_view input(with_room(space.input, range.size()), range.size());
  content.read_into(range.begin, space.input.data(), input.size());
  const size_t bound = libdeflate_deflate_compress_bound(space.compressor.get(), input.size());
  char* const output = with_room(space.output, bound);
  std::string stream(output,
                     libdeflate_deflate_compress(space.compressor.get(), input.data(), input.size(), output, bound));

  uint64_t last_block = 0;
  const MemorySource source(stream);
  Inflater inflater(source, 0, stream.size(), [&](BlockStart block, std::string_view) { last_block = block.bit; });
  std::string_view expected = input;
  std::string_view piece;
  while (!(piece = inflater.next()).empty() && expected.starts_with(piece)) expected.remove_prefix(piece.size());
  if (!piece.empty() || !expected.empty()) fail("newly compressed data does not decode to its source");
  if (last) return stream;

  const uint64_t end = inflater.bit_position();
  stream[last_block / 8] = static_cast<char>(static_cast<uint8_t>(stream[last_block / 8]) & ~(1U << last_block % 8));
  const std::string padding = pad_to_byte(static_cast<uint8_t>(stream[end / 8]), end % 8);
  stream.resize(end / 8);
  return stream + padding;
}

std::vector<Extent> keep_run(const Piece& run, const Extent& old, Spool& spool) {
  const auto byte_at = [&](uint64_t bit) { return static_cast<uint8_t>(old.source->read(old.offset + bit / 8, 1)[0]); };
  const uint64_t first_whole_byte = (run.from.bit + 7) / 8;
  return {spool.add(pad_to_bit(byte_at(run.from.bit), run.from.bit % 8)),
          {old.source, old.offset + first_whole_byte, run.to.bit / 8 - first_whole_byte},
          spool.add(pad_to_byte(byte_at(run.to.bit), run.to.bit % 8))};
}

/// Has zlib decode both seams of a run of kept blocks. `own` is what `keep_run` gave: the padding before the run, its
/// whole bytes, and the padding after it. The middle of the run is the old stream unchanged, and is not decoded again.
void check_seams(const Piece& run, const std::vector<Extent>& own, const std::vector<Extent>& following,
                 const EarlierStream& earlier, const ByteSource& content) {
  std::vector<Extent> stream = own;
  stream.insert(stream.end(), following.begin(), following.end());
  // The first seam. Past one window, no block can refer back to content before the run.
  require_decodes_to(stream, 0, content, {run.from.offset, run.from.offset + 2 * deflate_window});

  // The second seam: from the run's last block, through the padding, to the first byte of the next piece.
  const BlockStart last = *(std::ranges::lower_bound(earlier.blocks, run.to.bit, {}, &BlockStart::bit) - 1);
  const uint64_t first_byte = earlier.compressed.offset + last.bit / 8;
  stream[1] = {own[1].source, first_byte, own[1].offset + own[1].length - first_byte};
  stream.erase(stream.begin());
  const uint64_t end = std::min(content.size(), run.to.offset + 1);
  require_decodes_to(stream, last.bit % 8, content, {last.offset, end});
}

}  // namespace

std::vector<Extent> compress(const ByteSource& content, int level, Spool& spool, const EarlierStream* earlier) {
  const uint64_t size = content.size();
  const std::vector<Piece> pieces =
      cut_into_pieces(earlier != nullptr ? kept_runs(*earlier, size) : std::vector<Piece>(), size);
  std::vector<std::vector<Extent>> parts(pieces.size());
  parallel_for(pieces.size(), [&](size_t i) {
    if (pieces[i].kept()) {
      parts[i] = keep_run(pieces[i], earlier->compressed, spool);
    } else {
      parts[i] = {spool.add(compress_chunk(content, pieces[i].range(), level, i + 1 == pieces.size()))};
    }
  });
  parallel_for(pieces.size() - 1, [&](size_t i) {
    if (pieces[i].kept()) check_seams(pieces[i], parts[i], parts[i + 1], *earlier, content);
  });
  std::vector<Extent> stream;
  for (const std::vector<Extent>& part : parts) stream.insert(stream.end(), part.begin(), part.end());
  return stream;
}

uint32_t update_crc32(uint32_t crc, std::string_view bytes) {
  return bytes.empty() ? crc : libdeflate_crc32(crc, bytes.data(), bytes.size());
}

}  // namespace truewheel
