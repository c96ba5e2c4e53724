// A small HTTP client over libcurl. Any thread may call it, and each keeps its own connections open.
//
// Proxies come from `http_proxy`, `https_proxy` and `no_proxy`. Trusted certificates come from `SSL_CERT_FILE` or
// `SSL_CERT_DIR`, or else from where this machine's distribution keeps them. Messages never show a password.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes/byte_source.h"

namespace truewheel {

struct HttpOptions {
  /// Further tries after a lost connection, a timeout, or status 408, 429, 500, 502, 503 or 504.
  unsigned retries = 4;
  /// How long to wait for a connection, or for the next byte. A transfer that moves has no deadline.
  unsigned timeout_seconds = 60;
};

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;  // "Name: value".
  /// More headers, made anew for each try because a signature expires. A signed request follows no redirect.
  std::function<std::vector<std::string>()> sign;
  const ByteSource* body = nullptr;
  /// Lets the server compress a text reply. Not for files, which must arrive as they are stored.
  bool compressed = false;
  /// A longer reply is an error.
  uint64_t max_size = 256 << 20;
};

struct HttpReply {
  long status = 0;
  std::string url;                             // After redirects: the base for relative links.
  std::map<std::string, std::string> headers;  // Names in lower case.
  std::string body;

  bool succeeded() const { return status >= 200 && status < 300; }
  /// Empty when absent.
  std::string header(const std::string& name) const;
};

/// Returns the last reply, whatever its status. Fails when no try got a whole reply.
HttpReply http_send(const HttpRequest& request, const HttpOptions& options = {});

/// Fails unless the reply is a success.
HttpReply http_get(const std::string& url, const HttpOptions& options = {}, uint64_t max_size = 256 << 20);

/// Writes the body of a successful reply to `path`, which is created or emptied, and fails on any other status.
/// After a cut it asks for the rest only, where the server can promise that the file is still the same.
/// Give it the path of a `PendingFile` or one in a `ScratchFolder`, so that a failure leaves nothing behind.
HttpReply http_download(const HttpRequest& request, const std::string& path, const HttpOptions& options = {});

/// Far above any wheel or package; the disk is the real limit.
constexpr uint64_t max_download_size = uint64_t{256} << 30;

inline HttpReply http_download(const std::string& url, const std::string& path, const HttpOptions& options = {},
                               uint64_t max_size = max_download_size) {
  return http_download(HttpRequest{.url = url, .max_size = max_size}, path, options);
}

}  // namespace truewheel
