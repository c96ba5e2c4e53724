#include "formats/deflate/seal.h"

#include "formats/deflate/compress.h"
#include "formats/deflate/crc32.h"

namespace truewheel {
namespace {

constexpr unsigned blocks_in_seal = 7;
constexpr std::string_view no_stored_bytes("\0\0\xFF\xFF", 4);
constexpr uint64_t seal_size = blocks_in_seal * (1 + no_stored_bytes.size());

std::string seal_for(const std::vector<Extent>& stream, int level) {
  uint32_t crc = update_crc32(0, compression_recipe(level));
  for (const Extent& extent : stream) {
    crc = update_crc32(crc, *extent.source, {extent.offset, extent.offset + extent.length});
  }
  std::string seal;
  for (unsigned block = 1; block <= blocks_in_seal; ++block, crc >>= 5U) {
    seal += static_cast<char>((crc & 31U) << 3U | (block == blocks_in_seal ? 1U : 0U));
    seal += no_stored_bytes;
  }
  return seal;
}

bool has_seal(const ByteSource& stream, int level) {
  if (stream.size() < seal_size) return false;
  const uint64_t sealed = stream.size() - seal_size;
  const std::string end = stream.read(sealed, seal_size);
  return end.ends_with(no_stored_bytes) && end == seal_for({{&stream, 0, sealed}}, level);
}

/// With a `limit`, only about that much of the start is compared.
bool inflates_to(const ByteSource& stream, const ByteSource& content, uint64_t limit = UINT64_MAX) {
  const uint64_t size = content.size();
  Inflater inflater(stream, 0, stream.size());
  std::string expected;
  for (uint64_t done = 0; done < limit;) {
    const std::string_view piece = inflater.next(std::min<uint64_t>(limit - done, SIZE_MAX));
    if (piece.empty()) return done == size && inflater.bit_position() == stream.size() * 8;
    if (piece.size() > size - done) return false;
    if (expected.size() < piece.size()) expected.resize(piece.size());
    content.read_into(done, expected.data(), piece.size());
    if (!expected.starts_with(piece)) return false;
    done += piece.size();
  }
  return true;
}

}  // namespace

std::vector<Extent> compress_sealed(const ByteSource& content, int level, Spool& spool) {
  std::vector<Extent> stream = compress_without_end(content, level, spool);
  stream.push_back(spool.add(seal_for(stream, level)));
  return stream;
}

std::optional<Extent> copy_if_sealed(const ByteSource& stream, const ByteSource& content, int level, Spool& spool) {
  // A first look keeps the spool free of other recipes' streams, and of other builds, whose ID lies near the start.
  constexpr uint64_t first_look = 4096;
  if (!inflates_to(stream, content, first_look) || !has_seal(stream, level)) return std::nullopt;
  const Extent extent = spool.add(stream);
  const ExtentSource copy(extent);
  return has_seal(copy, level) && inflates_to(copy, content) ? std::optional(extent) : std::nullopt;
}

}  // namespace truewheel
