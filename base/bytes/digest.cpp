#include "base/bytes/digest.h"

#include <openssl/evp.h>

#include "base/text/text.h"

namespace truewheel {

Hasher::Hasher(const std::string& algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  const EVP_MD* method = algorithm == "sha256" ? EVP_sha256() : EVP_get_digestbyname(algorithm.c_str());
  if (method == nullptr || !context_ || EVP_DigestInit_ex(context_.get(), method, nullptr) != 1) {
    fail("the hash algorithm `{}` is not available", algorithm);
  }
}

void Hasher::update(std::string_view bytes) {
  if (EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) != 1) fail("OpenSSL could not hash the data");
}

std::string Hasher::finish() {
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  if (EVP_DigestFinal_ex(context_.get(), digest, &size) != 1) fail("OpenSSL could not hash the data");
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
