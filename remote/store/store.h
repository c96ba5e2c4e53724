// A folder in an S3-compatible store, and the requests that read from it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "remote/http/http.h"
#include "remote/http/url.h"
#include "remote/store/signature.h"

namespace truewheel {

struct Store {
  std::string name;  // The prefix of its variables, such as "AWS" or "R2".
  UrlParts folder;   // The path is escaped, and ends in `/`.
  std::string region;
  std::string acl;  // A canned ACL, or empty.
  Credentials credentials;
  HttpOptions http;

  std::string url(const std::string& object = "") const;
};

/// Makes stores of `[NAME=]URL` and `[NAME=]ACL` as the user typed them, with credentials and regions from the
/// environment. Every store without credentials is reported at once. Nothing is sent.
std::vector<Store> configure_stores(const std::vector<std::string>& addresses, const std::vector<std::string>& acls,
                                    const HttpOptions& http);

struct StoreRequest {
  std::string method;
  std::string object;
  Fields query;
  Fields headers;
  const ByteSource* body = nullptr;
  std::string sha256;  // Of the body, in hex; computed when empty.
  /// The body of a success is an object's own bytes, which may look like a web page or an error.
  bool brings_object = false;
  uint64_t max_size = 1 << 20;  // Of the reply.
};

/// The reply, whatever its status. One that holds an error has not `succeeded`, even with status 200.
HttpReply send_to_store(const Store& store, const StoreRequest& request);
/// Fails with the store's own explanation, less any credentials that it repeats.
[[noreturn]] void fail_with_reply(const Store& store, const StoreRequest& request, const HttpReply& reply);

/// The user metadata in which PyTorch's index generator looks for a wheel's hash.
constexpr const char* checksum_header = "x-amz-meta-checksum-sha256";

struct StoredObject {
  uint64_t size = 0;
  std::string sha256;  // From `checksum_header`; empty when the object has none.
  std::string etag;    // Without quotes.
  Fields headers;
};

/// Fails on wrong keys, and on a bucket that does not exist, in which every object would merely seem absent.
void require_bucket(const Store& store);

std::optional<StoredObject> find_object(const Store& store, const std::string& object);
StoredObject object_described_by(const HttpReply& reply);
/// Returns the SHA-256, in hex, of what was written to `path`. `size` is what `find_object` gave.
std::string download_object(const Store& store, const std::string& object, uint64_t size, const std::string& path);

}  // namespace truewheel
