// A compressed bundle is a header and one stream, which holds a plain bundle:
//
//   "CCOB"  u16 version  u16 method (0 zlib, 1 zstd)  total size  plain size  u64 hash
//
// The sizes have 32 bits in version 2 and 64 in version 3. Version 1 is version 2 without the total size.
// Format: https://clang.llvm.org/docs/ClangOffloadBundler.html
//
// Only the start of a bundle is decompressed, so damage further in is not seen.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/bytes/extent.h"

namespace truewheel {

/// Whether these bytes start with the mark, and a version and a method that could be meant.
bool is_compressed_bundle(std::string_view first_bytes);

struct CompressedBundle {
  std::optional<uint64_t> size;  // With the header.
  /// Decompresses only as far as it is read, and cannot be read past `max_gpu_image_size`.
  std::unique_ptr<ByteSource> plain;
};

/// The bundle starts `room`, whose source must outlive the result.
CompressedBundle open_compressed_bundle(Extent room);

}  // namespace truewheel
