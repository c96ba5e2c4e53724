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
  /// Further tries after a lost connection, a timeout, a reply with a `fault`, or status 408, 429, 500, 502, 503 or
  /// 504.
  unsigned retries = 4;
  /// How long to wait for a connection, or for the next byte. A transfer that moves has no deadline.
  unsigned timeout_seconds = 60;
};

struct HttpReply {
  long status = 0;
  std::string url;                             // After redirects: the base for relative links.
  std::map<std::string, std::string> headers;  // Names in lower case.
  std::string body;
  /// False when only the closing of the connection ended the body, so that a cut would look the same.
  bool end_is_certain = false;
  /// Why the reply is of no use, whatever its status. See `HttpRequest::find_fault`.
  std::string fault;

  bool succeeded() const { return status >= 200 && status < 300 && fault.empty(); }
  /// Whether the body is the thing that a GET asked for. It is not with 202, 204 or 206, which are successes too.
  bool has_content() const { return succeeded() && (status == 200 || status == 203); }
  /// Empty when absent.
  std::string header(const std::string& name) const;
  std::optional<uint64_t> announced_size() const;
  /// For messages: "status 404 (not found)".
  std::string outcome() const;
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
  /// Looks at each reply, and returns a reason to try again that the status does not show, or "".
  std::function<std::string(const HttpReply&)> find_fault;

  /// For messages: the method, and the address without its secrets.
  std::string shown() const;
};

/// Returns the last reply, whatever its status, with its body decompressed. Fails when no try got a whole reply.
HttpReply http_send(const HttpRequest& request, const HttpOptions& options = {});

/// Both fail unless the reply `has_content`.
void require_content(const HttpRequest& request, const HttpReply& reply);
HttpReply http_get(const HttpRequest& request, const HttpOptions& options = {});

}  // namespace truewheel
