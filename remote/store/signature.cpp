#include "remote/store/signature.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>

#include "base/bytes/digest.h"
#include "base/text/escapes.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

std::string hmac_sha256(std::string_view key, std::string_view message) {
  std::array<unsigned char, 32> digest{};
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(message.data()), message.size(), digest.data(), nullptr) == nullptr) {
    fail("OpenSSL could not sign the request");
  }
  return {digest.begin(), digest.end()};
}

std::string timestamp(std::time_t now) {
  std::tm utc{};
  gmtime_r(&now, &utc);
  return fmt::format("{:04}{:02}{:02}T{:02}{:02}{:02}Z", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour,
                     utc.tm_min, utc.tm_sec);
}

}  // namespace

std::string canonical_query(const Fields& parameters) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : parameters) pairs.push_back(percent_encode(name) + "=" + percent_encode(value));
  return join(pairs, "&");
}

std::vector<std::string> signed_headers(RequestToSign request, const Credentials& credentials,
                                        const std::string& region, std::time_t now) {
  const std::string time = timestamp(now);
  request.headers["host"] = request.host;
  request.headers["x-amz-date"] = time;
  request.headers["x-amz-content-sha256"] = request.sha256;
  if (!credentials.session_token.empty()) request.headers["x-amz-security-token"] = credentials.session_token;

  std::vector<std::string> lines;
  std::vector<std::string> names;
  std::string canonical = fmt::format("{}\n{}\n{}\n", request.method, request.path, request.query);
  for (const auto& [name, value] : request.headers) {
    canonical += fmt::format("{}:{}\n", name, join(split_list(value, " \t"), " "));
    names.push_back(name);
    lines.push_back(fmt::format("{}: {}", name, value));
  }
  canonical += fmt::format("\n{}\n{}", join(names, ";"), request.sha256);

  const std::vector<std::string> scope{time.substr(0, 8), region, "s3", "aws4_request"};
  std::string key = "AWS4" + credentials.secret_key;
  for (const std::string& part : scope) key = hmac_sha256(key, part);
  const std::string message =
      fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, join(scope, "/"), to_hex(sha256(canonical)));
  lines.push_back(fmt::format("authorization: AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                              credentials.access_key, join(scope, "/"), join(names, ";"),
                              to_hex(hmac_sha256(key, message))));
  return lines;
}

}  // namespace truewheel
