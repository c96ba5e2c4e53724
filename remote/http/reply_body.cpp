// RFC 9110, sections 8.4 (content codings) and 14.4 (ranges).
#include "remote/http/reply_body.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <vector>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace truewheel {
namespace {

/// zlib's `windowBits` also chooses the wrapper.
constexpr int gzip_or_zlib_wrapper = MAX_WBITS + 32;
constexpr int no_wrapper = -MAX_WBITS;
constexpr size_t max_compressions = 2;

std::vector<std::string> compressions_in(std::string_view content_encoding) {
  constexpr std::array<std::string_view, 6> known{"gzip", "x-gzip", "deflate", "br", "zstd", "compress"};
  std::vector<std::string> names = split_list(lowercase(content_encoding), ",");
  std::erase_if(names, [&](std::string_view name) { return !contains(known, name); });
  return names;
}

std::optional<std::string> inflate_body(std::string_view input, int wrapper, uint64_t max_size) {
  check_reply_size(input.size(), std::numeric_limits<uInt>::max());
  z_stream stream{};
  if (inflateInit2(&stream, wrapper) != Z_OK) fail("zlib could not start");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
  stream.avail_in = static_cast<uInt>(input.size());
  std::string text;
  std::string piece(64 * 1024, '\0');
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = static_cast<uInt>(piece.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) return std::nullopt;
    const size_t count = piece.size() - stream.avail_out;
    check_reply_size(text.size() + count, max_size);
    text.append(piece, 0, count);
    if (status == Z_OK) continue;
    // A gzip file may hold several streams. Anything else after the first is padding.
    constexpr Bytef first_byte_of_gzip = 0x1f;
    if (stream.avail_in == 0 || *stream.next_in != first_byte_of_gzip) return text;
    inflateReset(&stream);
  }
}

}  // namespace

void check_reply_size(uint64_t size, uint64_t max_size) {
  if (size > max_size) fail("the reply is larger than the limit of {}", human_size(max_size));
}

bool is_compressed(std::string_view content_encoding) {
  return !compressions_in(content_encoding).empty();
}

std::optional<std::string> decompress_body(std::string body, std::string_view content_encoding, uint64_t max_size) {
  std::vector<std::string> names = compressions_in(content_encoding);
  if (names.size() > max_compressions) fail("the reply is compressed {} times over", names.size());
  std::ranges::reverse(names);
  for (const std::string& name : names) {
    if (name != "deflate" && !name.ends_with("gzip")) {
      fail("the reply is compressed with `{}`, which was not asked for", name);
    }
    std::optional<std::string> text = inflate_body(body, gzip_or_zlib_wrapper, max_size);
    // `deflate` means zlib's wrapper, but some servers leave it out.
    if (!text && name == "deflate") text = inflate_body(body, no_wrapper, max_size);
    if (!text) return std::nullopt;
    body = std::move(*text);
  }
  return body;
}

std::optional<ContentRange> parse_content_range(std::string_view text) {
  const std::vector<std::string> words = split_list(lowercase(text), " =-/");
  if (words.size() != 4 || words[0] != "bytes") return std::nullopt;
  const std::optional<uint64_t> first = parse_unsigned(words[1]);
  const std::optional<uint64_t> last = parse_unsigned(words[2]);
  const std::optional<uint64_t> total = parse_unsigned(words[3]);
  if (!first || !last || (!total && words[3] != "*")) return std::nullopt;
  if (*first > *last || *last >= total.value_or(std::numeric_limits<uint64_t>::max())) return std::nullopt;
  return ContentRange{.start = *first, .end = *last + 1, .total = total};
}

bool is_web_page(std::string_view start) {
  constexpr size_t bytes_looked_at = 1024;
  constexpr std::array<std::string_view, 7> openings{"<!doctype html", "<html",   "<head", "<body",
                                                     "<meta ",         "<script", "<form"};
  const std::string text = lowercase(trim(without_mark(start.substr(0, bytes_looked_at))));
  if (text.starts_with("<?xml") || text.starts_with("<!--")) return has_text(text, "<html");
  return std::ranges::any_of(openings, [&](std::string_view opening) { return text.starts_with(opening); });
}

}  // namespace truewheel
