// zlib as the independent reader of deflate streams.
#pragma once

#define ZLIB_CONST
#include <zlib.h>

#include <string>
#include <string_view>

namespace truewheel {

struct Inflated {
  std::string content;
  bool ended = false;  // The stream was sound up to its final block.
  size_t stream_size = 0;
};

/// Stops once it has more than `limit` bytes.
inline Inflated inflate_with_zlib(std::string_view stream, size_t limit) {
  z_stream zlib{};
  inflateInit2(&zlib, -MAX_WBITS);
  std::string content(limit + 1, '\0');
  zlib.next_in = reinterpret_cast<const Bytef*>(stream.data());
  zlib.avail_in = stream.size();
  zlib.next_out = reinterpret_cast<Bytef*>(content.data());
  zlib.avail_out = content.size();
  const bool ended = inflate(&zlib, Z_FINISH) == Z_STREAM_END;
  content.resize(zlib.total_out);
  inflateEnd(&zlib);
  return {std::move(content), ended, zlib.total_in};
}

}  // namespace truewheel
