#include "formats/deflate/compress.h"

#include <libdeflate.h>

#include <map>
#include <span>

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

/// Its pages cost nothing until they are written, which most of those for a chunk's output never are.
struct ChunkBuffer {
  std::unique_ptr<char[]> bytes;
  size_t capacity = 0;

  char* with_room(size_t size) {
    if (!bytes || capacity < size) {
      capacity = std::max<size_t>(size, chunk_size + chunk_size / 64);
      bytes = std::make_unique_for_overwrite<char[]>(capacity);
    }
    return bytes.get();
  }
};

/// One thread's compressors and buffers, kept because mapping fresh pages for each chunk is slow.
class Workspace {
 public:
  std::string_view read(const ByteSource& content, Range range) {
    char* const bytes = input_.with_room(range.size());
    content.read_into(range.begin, bytes, range.size());
    return {bytes, range.size()};
  }

  /// There is room for a seam after the result, which lasts until the next call.
  std::span<char> deflate(std::string_view bytes, int level) {
    constexpr size_t room_for_seam = 8;
    Compressor& compressor = compressors_.try_emplace(level, nullptr, libdeflate_free_compressor).first->second;
    if (!compressor) compressor.reset(libdeflate_alloc_compressor(level));
    if (!compressor) fail("libdeflate has no compressor for level {}", level);
    const size_t bound = libdeflate_deflate_compress_bound(compressor.get(), bytes.size());
    char* const stream = output_.with_room(bound + room_for_seam);
    return {stream, libdeflate_deflate_compress(compressor.get(), bytes.data(), bytes.size(), stream, bound)};
  }

 private:
  using Compressor = std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)>;

  std::map<int, Compressor> compressors_;
  ChunkBuffer input_;
  ChunkBuffer output_;
};

/// Most of a GPU library is compressed already. There the fastest level takes two thirds of the time of the default,
/// and comes within 0.1% of its size. Other chunks are told by their first sample.
int level_for_chunk(std::string_view chunk, int level, Workspace& space) {
  constexpr int fastest_level = 1;
  constexpr size_t samples = 8;
  constexpr size_t sample_size = 16 * 1024;
  if (level != default_compression_level || chunk.size() < chunk_size / 4) return level;
  size_t compressed = 0;
  for (size_t i = 0; i < samples; ++i) {
    compressed += space.deflate(chunk.substr(chunk.size() / samples * i, sample_size), fastest_level).size();
    if (compressed < (i + 1) * sample_size * 9 / 10) return level;
  }
  return fastest_level;
}

/// libdeflate marks its last block as the end of the stream; unless the chunk is `last`, that mark is taken off.
/// The result lies in the thread's workspace.
std::string_view compress_chunk(const ByteSource& content, Range range, int level, bool last) {
  thread_local Workspace space;
  const std::string_view input = space.read(content, range);
  const std::span<char> deflated = space.deflate(input, level_for_chunk(input, level, space));
  char* const output = deflated.data();
  const std::string_view stream(output, deflated.size());

  uint64_t last_block = 0;
  const MemorySource source(stream);
  Inflater inflater(source, 0, stream.size(), [&](BlockStart block, std::string_view) { last_block = block.bit; });
  std::string_view expected = input;
  std::string_view piece;
  while (!(piece = inflater.next()).empty() && expected.starts_with(piece)) expected.remove_prefix(piece.size());
  if (!piece.empty() || !expected.empty()) fail("newly compressed data does not decode to its source");
  if (last) return stream;

  const uint64_t end = inflater.bit_position();
  output[last_block / 8] = static_cast<char>(static_cast<uint8_t>(output[last_block / 8]) & ~(1U << last_block % 8));
  const std::string padding = end % 8 == 0 ? "" : pad_to_byte(static_cast<uint8_t>(output[end / 8]), end % 8);
  return {output, end / 8 + padding.copy(output + end / 8, padding.size())};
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

std::vector<Extent> compress_without_end(const ByteSource& content, int level, Spool& spool) {
  const std::vector<Piece> chunks = cut_into_pieces({}, content.size());
  std::vector<Extent> stream(chunks.size());
  parallel_for(chunks.size(),
               [&](size_t i) { stream[i] = spool.add(compress_chunk(content, chunks[i].range(), level, false)); });
  return stream;
}

std::string compression_recipe(int level) {
  return fmt::format("truewheel {}, libdeflate {}, level {}, chunks of {}", TRUEWHEEL_VERSION,
                     LIBDEFLATE_VERSION_STRING, level, chunk_size);
}

}  // namespace truewheel
