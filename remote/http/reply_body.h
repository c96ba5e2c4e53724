// What can be told about the body of a reply. Pure functions over bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

/// Fails when `size` is over the limit for one reply.
void check_reply_size(uint64_t size, uint64_t max_size);

/// Whether a `Content-Encoding` names any compression. Servers also put `identity` or a character set there.
bool is_compressed(std::string_view content_encoding);

/// Undoes `gzip` or `deflate`. Nothing when the stream is damaged or lacks its end, which libcurl would let pass.
/// Fails on another compression, and on a result over `max_size`.
std::optional<std::string> decompress_body(std::string body, std::string_view content_encoding, uint64_t max_size);

/// `bytes 100-199/500` is {100, 200, 500}.
struct ContentRange {
  uint64_t start = 0;
  uint64_t end = 0;
  std::optional<uint64_t> total;  // Nothing for `*`.
};

std::optional<ContentRange> parse_content_range(std::string_view text);

/// Whether the bytes start as an HTML page does.
bool is_web_page(std::string_view start);

inline constexpr const char* web_page_fault = "the reply is a web page, such as a login form or a proxy's notice";

}  // namespace truewheel
