#include "formats/deflate/seam_check.h"

#include <zlib.h>

#include "formats/deflate/inflater.h"

namespace truewheel {

void require_decodes_to(const std::vector<Extent>& stream, unsigned skipped_bits, const ByteSource& content,
                        Range expected) {
  constexpr uint64_t step = 16 * 1024;
  const auto bytes = [](std::string& text) { return reinterpret_cast<Bytef*>(text.data()); };
  z_stream zlib{};
  if (inflateInit2(&zlib, -MAX_WBITS) != Z_OK) fail("zlib could not start");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&zlib, inflateEnd);
  const uint64_t window_size = std::min<uint64_t>(expected.begin, deflate_window);
  std::string window = content.read(expected.begin - window_size, window_size);
  inflateSetDictionary(&zlib, bytes(window), static_cast<uInt>(window_size));

  uint64_t position = expected.begin;
  std::string output(4 * step, '\0');
  for (const Extent& extent : stream) {
    for (uint64_t done = 0; done < extent.length && position < expected.end; done += step) {
      std::string input = extent.source->read(extent.offset + done, std::min(step, extent.length - done));
      zlib.next_in = bytes(input);
      zlib.avail_in = static_cast<uInt>(input.size());
      if (skipped_bits > 0) {
        inflatePrime(&zlib, static_cast<int>(8 - skipped_bits), *zlib.next_in++ >> skipped_bits);
        --zlib.avail_in;
        skipped_bits = 0;
      }
      do {
        const uint64_t room = std::min<uint64_t>(output.size(), expected.end - position);
        zlib.next_out = bytes(output);
        zlib.avail_out = static_cast<uInt>(room);
        const int status = inflate(&zlib, Z_NO_FLUSH);
        const uint64_t count = room - zlib.avail_out;
        if (status == Z_DATA_ERROR || !output.starts_with(content.read(position, count))) {
          fail("a seam in the compressed data does not decode to the content at byte {}", position);
        }
        position += count;
      } while (zlib.avail_out == 0 && position < expected.end);
    }
  }
  if (position < expected.end) fail("the compressed data ends at a seam, at byte {}", position);
}

}  // namespace truewheel
