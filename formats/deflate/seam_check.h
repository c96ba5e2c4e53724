#pragma once

#include <vector>

#include "base/bytes/changes.h"
#include "base/bytes/extent.h"

namespace truewheel {

/// Has zlib, which shares no code with our own decoder, decode `stream` from `skipped_bits` into its first byte, with
/// the content before `expected` as the window. Fails unless that gives the bytes of `content` in `expected`.
void require_decodes_to(const std::vector<Extent>& stream, unsigned skipped_bits, const ByteSource& content,
                        Range expected);

}  // namespace truewheel
