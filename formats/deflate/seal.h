// Tells whether a deflate stream is, byte for byte, the one that this build would make, without making it.
//
// Inflating a stream proves its content, and says nothing of who compressed it. Nor does compressing a sample again:
// libdeflate 1.14 and 1.26 agree on all but a few bytes of 25 MB. So a stream can end in a seal, which is the CRC of
// the `compression_recipe` and of all the stream's bytes before it. The seal is written as seven empty stored blocks.
// Each begins with five bits that decoders skip (RFC 1951, 3.2.4), and those hold the CRC, lowest bits first:
//
//   ccccc000 00 00 ff ff    six times
//   000cc001 00 00 ff ff    the last block
//
// It stays with the stream when a member is copied to another archive, and is lost or broken when the member is
// compressed again or edited. A list in `.dist-info` would serve too, but then the files that are installed would
// depend on the compressor.
#pragma once

#include <optional>
#include <vector>

#include "formats/deflate/spool.h"

namespace truewheel {

/// A shorter file is compressed as soon as it is looked up, and a seal would add much to its size.
constexpr uint64_t least_worth_sealing = 4096;

/// As `compress`, with a seal at the end.
std::vector<Extent> compress_sealed(const ByteSource& content, int level, Spool& spool);

/// A copy of `stream` in the spool, if it has the seal of this build at this level and inflates to `content`. It is the
/// copy that is judged, so `stream` may change at any time. Fails on a stream that is damaged.
std::optional<Extent> copy_if_sealed(const ByteSource& stream, const ByteSource& content, int level, Spool& spool);

}  // namespace truewheel
