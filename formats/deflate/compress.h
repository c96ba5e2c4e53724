// Makes the deflate stream of a member out of pieces: chunks compressed on all cores and, for an edited member, the
// blocks of its old stream that the edit left alone.
//
// A block decodes to the same bytes in any stream if the 32 KiB before it are the same. So a block is kept when
// neither its own output nor that window changed. Setting an RPATH changes a few per cent of a large library.
#pragma once

#include <vector>

#include "base/bytes/changes.h"
#include "formats/deflate/inflater.h"
#include "formats/deflate/spool.h"

namespace truewheel {

/// On compiled code, libdeflate's level 5 matches the size of zlib's default at a quarter of its time.
constexpr int default_compression_level = 5;

/// The stream that a member had before it was edited.
struct EarlierStream {
  Extent compressed;
  std::vector<BlockStart> blocks;  // In order; some may be left out.
  std::vector<Range> changes;      // Where the new content differs, from `changed_ranges`.
};

/// A complete stream for `content`. The result does not depend on the number of threads.
/// Every new chunk and every seam is decoded and compared with `content` first.
std::vector<Extent> compress(const ByteSource& content, int level, Spool& spool,
                             const EarlierStream* earlier = nullptr);

/// All of `content` in new chunks, of which none is marked as the last. More blocks must follow, from a whole byte.
std::vector<Extent> compress_without_end(const ByteSource& content, int level, Spool& spool);

/// All that decides the bytes of new chunks, besides their content.
std::string compression_recipe(int level);

}  // namespace truewheel
