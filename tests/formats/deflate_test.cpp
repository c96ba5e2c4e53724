// zlib is the independent judge here: it makes the streams we read, and reads the streams we make.
#include <gtest/gtest.h>
#include <zlib.h>

#include <random>
#include <set>

#include "formats/deflate/compress.h"
#include "formats/deflate/crc32.h"
#include "formats/deflate/seal.h"
#include "formats/zip/member_reader.h"

namespace truewheel {
namespace {

using Random = std::mt19937_64;

std::string noise(Random& random, size_t size, unsigned alphabet = 256) {
  std::string bytes(size, '\0');
  // Squaring skews the letters, which makes long codes.
  for (char& byte : bytes) {
    byte =
        static_cast<char>(random() % alphabet * (alphabet < 256 ? random() % alphabet : 1) >> (alphabet < 256 ? 4 : 0));
  }
  return bytes;
}

/// Stretches of noise, skewed letters, runs and repeats near and far, as in a library with GPU code.
std::string varied_content(Random& random, size_t size) {
  std::string content = noise(random, 1);
  while (content.size() < size) {
    const size_t length = 1 + random() % (random() % 4 == 0 ? 70000 : 300);
    const size_t distance = 1 + random() % std::min<size_t>(content.size(), random() % 2 == 0 ? 20 : 33000);
    const auto kind = random() % 4;
    if (kind < 2) content += noise(random, length, kind == 0 ? 256 : 2 + random() % 60);
    for (size_t i = 0; kind >= 2 && i < length; ++i) content += content[content.size() - distance];
  }
  content.resize(size);
  return content;
}

std::string deflate_with_zlib(std::string content, int level, int memory_level, int strategy) {
  z_stream zlib{};
  deflateInit2(&zlib, level, Z_DEFLATED, -MAX_WBITS, memory_level, strategy);
  std::string stream(2 * content.size() + 1024, '\0');
  zlib.next_in = reinterpret_cast<Bytef*>(content.data());
  zlib.avail_in = content.size();
  zlib.next_out = reinterpret_cast<Bytef*>(stream.data());
  zlib.avail_out = stream.size();
  EXPECT_EQ(deflate(&zlib, Z_FINISH), Z_STREAM_END);
  stream.resize(zlib.total_out);
  deflateEnd(&zlib);
  return stream;
}

std::optional<std::string> inflate_with_zlib(std::string stream, size_t size) {
  z_stream zlib{};
  inflateInit2(&zlib, -MAX_WBITS);
  std::string content(size + 1, '\0');
  zlib.next_in = reinterpret_cast<Bytef*>(stream.data());
  zlib.avail_in = stream.size();
  zlib.next_out = reinterpret_cast<Bytef*>(content.data());
  zlib.avail_out = content.size();
  const bool whole = inflate(&zlib, Z_FINISH) == Z_STREAM_END && zlib.avail_in == 0;
  content.resize(zlib.total_out);
  inflateEnd(&zlib);
  return whole ? std::optional(content) : std::nullopt;
}

std::string flatten(const std::vector<Extent>& extents) {
  std::string bytes;
  for (const Extent& extent : extents) bytes += extent.source->read(extent.offset, extent.length);
  return bytes;
}

std::string deflate_somehow(Random& random, const std::string& content, Spool& spool) {
  if (random() % 3 == 0) {
    const MemorySource source(content);
    const auto level = static_cast<int>(random() % 8);
    return flatten(content.size() % 2 == 0 ? compress(source, level, spool) : compress_sealed(source, level, spool));
  }
  return deflate_with_zlib(content, static_cast<int>(random() % 7), static_cast<int>(1 + random() % 9),
                           static_cast<int>(random() % 2 == 0 ? Z_DEFAULT_STRATEGY : random() % 5));
}

ZipEntry entry_for(const std::string& content, const std::string& stream) {
  return {.deflated = true, .crc = update_crc32(0, content), .size = content.size(), .compressed_size = stream.size()};
}

class Deflate : public testing::Test {
 protected:
  ScratchFolder scratch_;
  Spool spool_{scratch_};
};

TEST_F(Deflate, MembersReadAtAnyOffsetAndAreObservedOnce) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const std::string content = varied_content(random, seed < 8 ? seed * seed : random() % 1'500'000);
    const std::string stream = deflate_somehow(random, content, spool_);
    const MemorySource source(stream);
    const ZipEntry entry = entry_for(content, stream);
    std::string observed;
    MemberReader reader(source, entry, [&](std::string_view piece) { observed += piece; });
    for (int i = 0; i < 8; ++i) {
      const size_t offset = random() % (content.size() + 1);
      const size_t count = random() % (content.size() - offset + 1) / (1 + random() % 100);
      ASSERT_TRUE(reader.read(offset, count) == content.substr(offset, count)) << seed;
    }
    reader.finish();
    ASSERT_TRUE(observed == content) << seed;
  }
}

TEST_F(Deflate, APieceIsNoLongerThanAskedAndCrossesNoRoundPosition) {
  constexpr size_t round = 256 * 1024;
  Random random(3);
  // The longest matches run past the end of nearly every piece.
  const std::string content = varied_content(random, 700'000) + std::string(700'000, 'x') + noise(random, 300'000);
  const std::string stream = deflate_with_zlib(content, 6, 8, 0);
  const MemorySource source(stream);
  for (const size_t most : {size_t{3}, size_t{1000}, 2 * round}) {
    Inflater inflater(source, 0, stream.size());
    for (size_t done = 0; done < content.size();) {
      const size_t wanted = 1 + random() % most;
      const std::string_view expected = std::string_view(content).substr(done, std::min(wanted, round - done % round));
      ASSERT_TRUE(inflater.next(wanted) == expected) << done;
      done += expected.size();
    }
    EXPECT_EQ(inflater.next(), "");
  }
}

TEST_F(Deflate, DamageIsJudgedAsZlibJudgesIt) {
  Random random(1);
  const std::string content = varied_content(random, 600);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string stream = deflate_with_zlib(content, trial % 7, 1, trial % 5);
    if (trial % 4 == 0) stream.resize(random() % stream.size());
    if (trial % 4 != 0) {
      char& byte = stream[random() % stream.size()];
      byte = static_cast<char>(byte ^ (1 << random() % 8));
    }
    const MemorySource source(stream);
    std::optional<std::string> ours = "";
    try {
      Inflater inflater(source, 0, stream.size());
      for (std::string_view piece; !(piece = inflater.next()).empty();) *ours += piece;
      if ((inflater.bit_position() + 7) / 8 != stream.size()) ours.reset();
    } catch (const Error&) {
      ours.reset();
    }
    ASSERT_EQ(ours, inflate_with_zlib(stream, 100'000)) << trial;
  }
}

TEST_F(Deflate, ChunksJoinIntoOneStream) {
  Random random(2);
  const std::string content = varied_content(random, 9 << 20);
  for (const int level : {0, 1, 5}) {
    EXPECT_TRUE(inflate_with_zlib(flatten(compress(MemorySource(content), level, spool_)), content.size()) == content);
  }
  EXPECT_EQ(inflate_with_zlib(flatten(compress(MemorySource(""), 5, spool_)), 0), "");
}

TEST_F(Deflate, OnlyAChunkThatIsCompressedThroughoutGetsTheFastestLevel) {
  Random random(5);
  const auto at_level = [&](const std::string& content, int level) {
    return flatten(compress(MemorySource(content), level, spool_));
  };
  const std::string dense = noise(random, 2 << 20) + noise(random, 50'000, 8);
  EXPECT_TRUE(at_level(dense, default_compression_level) == at_level(dense, 1));
  EXPECT_LT(at_level(dense, 6).size(), at_level(dense, 1).size());
  const std::string mixed = noise(random, 1 << 20) + noise(random, 1 << 20, 8);
  EXPECT_LT(at_level(mixed, default_compression_level).size(), at_level(mixed, 1).size());
}

void edit_randomly(Random& random, std::string& content) {
  for (auto edits = random() % 4; edits > 0; --edits) {
    const size_t at = random() % content.size();
    const size_t length = std::min<size_t>(1 + random() % (random() % 2 == 0 ? 4 : 9000), content.size() - at);
    content.replace(at, length, noise(random, length));
  }
  const auto ending = random() % 8;
  if (ending < 3) content += noise(random, random() % 5000);
  if (ending == 3) content.resize(content.size() - random() % (content.size() / 2));
  if (ending == 4) content.insert(random() % content.size(), noise(random, 7));
}

TEST_F(Deflate, EditedStreamsKeepTheirBlocksAndStayRight) {
  uint64_t kept = 0;
  uint64_t total = 0;
  std::set<uint64_t> bit_positions;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    std::string content = varied_content(random, 700'000 + random() % 500'000);
    std::string stream = deflate_somehow(random, content, spool_);
    // The second round edits a stream that already has seams.
    for (int round = 0; round < 2; ++round) {
      const MemorySource source(stream);
      const ZipEntry entry = entry_for(content, stream);
      MemberReader reader(source, entry);
      reader.finish();
      std::string edited = content;
      edit_randomly(random, edited);
      const EarlierStream earlier{
          {&source, 0, stream.size()}, reader.blocks(), changed_ranges(MemorySource(content), MemorySource(edited))};
      const std::vector<Extent> extents = compress(MemorySource(edited), 5, spool_, &earlier);
      for (const Extent& extent : extents) {
        if (extent.source != &source) continue;
        kept += extent.length;
        const auto first_byte = [](BlockStart block) { return (block.bit + 7) / 8; };
        bit_positions.insert(std::ranges::find(earlier.blocks, extent.offset, first_byte)->bit % 8);
      }
      total += total_length(extents);
      stream = flatten(extents);
      content = edited;
      ASSERT_TRUE(inflate_with_zlib(stream, content.size()) == content) << seed;
    }
  }
  EXPECT_GT(kept, total / 2);
  EXPECT_EQ(bit_positions.size(), 8);
}

TEST_F(Deflate, TheCrcOfAnEditFollowsFromItsChanges) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const std::string content = noise(random, 10 + random() % 40'000);
    std::string edited = content;
    edit_randomly(random, edited);
    const MemorySource before(content);
    const MemorySource after(edited);
    std::vector<Range> changes = changed_ranges(before, after);
    if (!changes.empty() && seed % 2 == 0) changes.push_back({changes.back().begin + 1, UINT64_MAX});
    ASSERT_EQ(crc32_after_changes(update_crc32(0, content), before, after, changes),
              crc32(0, reinterpret_cast<const Bytef*>(edited.data()), edited.size()))
        << seed;
  }
}

TEST_F(Deflate, ASealedStreamIsTakenOnlyAsItWasMadeAndForItsOwnContent) {
  Random random(4);
  const std::string content = varied_content(random, 9000).substr(0, 9000);
  const std::string stream = flatten(compress_sealed(MemorySource(content), 5, spool_));
  EXPECT_TRUE(inflate_with_zlib(stream, content.size()) == content);
  const auto is_taken = [&](const std::string& offered, const std::string& wanted, int level = 5) {
    try {
      const std::optional<Extent> copy = copy_if_sealed(MemorySource(offered), MemorySource(wanted), level, spool_);
      return copy && flatten({*copy}) == offered;
    } catch (const Error&) {
      return false;
    }
  };
  EXPECT_TRUE(is_taken(stream, content));
  EXPECT_FALSE(is_taken(stream, content, 6));
  EXPECT_FALSE(is_taken(stream, content + "x"));
  EXPECT_FALSE(is_taken(stream, content.substr(0, 8999)));
  EXPECT_FALSE(is_taken(stream, content.substr(0, 8999) + static_cast<char>(content.back() + 1)));
  EXPECT_FALSE(is_taken(flatten(compress(MemorySource(content), 5, spool_)), content));
  for (size_t at = 0; at < stream.size(); ++at) {
    std::string damaged = stream;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 8));
    ASSERT_FALSE(is_taken(damaged, content)) << at;
    ASSERT_FALSE(is_taken(stream.substr(0, at), content)) << at;
  }
}

TEST_F(Deflate, ASeamOverTheWrongContentIsCaught) {
  Random random(3);
  const std::string content = varied_content(random, 900'000);
  const std::string stream = deflate_with_zlib(content, 6, 4, Z_DEFAULT_STRATEGY);
  const MemorySource source(stream);
  const ZipEntry entry = entry_for(content, stream);
  MemberReader reader(source, entry);
  reader.finish();
  std::string edited = content;
  edited[100] ^= 1;
  const EarlierStream claims_no_change{{&source, 0, stream.size()}, reader.blocks(), {}};
  EXPECT_THROW(compress(MemorySource(edited), 5, spool_, &claims_no_change), Error);
}

}  // namespace
}  // namespace truewheel
