#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/bytes/byte_source.h"

struct evp_md_ctx_st;
struct SHA256state_st;  // NOLINT(readability-identifier-naming): OpenSSL's name.

namespace truewheel {

/// An incremental hash. Digests are raw bytes; see `to_hex` and `to_base64_url`.
class Hasher {
 public:
  /// `algorithm` is a name such as "sha256", "sha512" or "md5". An unknown one is an error.
  explicit Hasher(const std::string& algorithm = "sha256");
  void update(std::string_view bytes);
  std::string finish();

 private:
  // One of them is set.
  std::unique_ptr<SHA256state_st, void (*)(SHA256state_st*)> sha256_;
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);
std::string digest_of(const ByteSource& source, const std::string& algorithm = "sha256");

std::string to_hex(std::string_view bytes);
/// URL-safe and unpadded, as in RECORD.
std::string to_base64_url(std::string_view bytes);

}  // namespace truewheel
