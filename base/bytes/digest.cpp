// OpenSSL 3 reads its configuration and sets up every algorithm before its general interface hashes a byte, which is a
// tenth of a small repair. Its older functions for SHA-256 run the same code without that, so they are used where the
// build of OpenSSL still has them.
#include "base/bytes/digest.h"

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "base/text/text.h"

namespace truewheel {
namespace {

void require_hashed(int status) {
  if (status != 1) fail("OpenSSL could not hash the data");
}

}  // namespace

Hasher::Hasher(const std::string& algorithm) : sha256_(nullptr, nullptr), context_(nullptr, EVP_MD_CTX_free) {
#ifndef OPENSSL_NO_DEPRECATED_3_0
  if (algorithm == "sha256") {
    sha256_ = {new SHA256_CTX, [](SHA256_CTX* state) { delete state; }};
    require_hashed(SHA256_Init(sha256_.get()));
    return;
  }
#endif
  context_.reset(EVP_MD_CTX_new());
  const EVP_MD* method = EVP_get_digestbyname(algorithm.c_str());
  if (method == nullptr || !context_ || EVP_DigestInit_ex(context_.get(), method, nullptr) != 1) {
    fail("the hash algorithm `{}` is not available", algorithm);
  }
}

void Hasher::update(std::string_view bytes) {
#ifndef OPENSSL_NO_DEPRECATED_3_0
  if (sha256_) return require_hashed(SHA256_Update(sha256_.get(), bytes.data(), bytes.size()));
#endif
  require_hashed(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
}

std::string Hasher::finish() {
  unsigned char digest[EVP_MAX_MD_SIZE];
#ifndef OPENSSL_NO_DEPRECATED_3_0
  if (sha256_) {
    require_hashed(SHA256_Final(digest, sha256_.get()));
    return {digest, digest + SHA256_DIGEST_LENGTH};
  }
#endif
  unsigned size = 0;
  require_hashed(EVP_DigestFinal_ex(context_.get(), digest, &size));
  return {digest, digest + size};
}

std::string sha256(std::string_view bytes) {
  Hasher hasher;
  hasher.update(bytes);
  return hasher.finish();
}

std::string digest_of(const ByteSource& source, const std::string& algorithm) {
  Hasher hasher(algorithm);
  source.stream(0, source.size(), [&](std::string_view piece) { hasher.update(piece); });
  return hasher.finish();
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text.append({digits[byte >> 4], digits[byte & 15]});
  return text;
}

std::string to_base64_url(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
  std::erase(text, '=');
  return replace_all(replace_all(text, "+", "-"), "/", "_");
}

}  // namespace truewheel
