#include "remote/store/upload.h"

#include "base/bytes/digest.h"
#include "base/bytes/extent.h"
#include "base/log/log.h"
#include "base/text/text.h"
#include "remote/http/retries.h"
#include "remote/store/attributes.h"
#include "remote/store/object_list.h"
#include "remote/store/parts.h"
#include "remote/store/store_errors.h"

namespace truewheel {
namespace {

Fields object_headers(const Store& store, const Upload& upload) {
  Fields headers = upload.attributes;
  headers.emplace("content-type", "application/octet-stream");
  headers[checksum_header] = upload.sha256;
  if (!store.acl.empty()) headers[acl_header] = store.acl;
  return headers;
}

std::string standard_base64(std::string_view bytes) {
  std::string text = replace_all(replace_all(to_base64_url(bytes), "-", "+"), "_", "/");
  text.resize((text.size() + 3) / 4 * 4, '=');
  return text;
}

std::string base64_of_sha256(const std::string& hex) {
  std::string digest;
  for (size_t i = 0; i < hex.size(); i += 2) digest += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  return standard_base64(digest);
}

/// OpenSSL has none in FIPS mode. The signature still covers each part's SHA-256.
bool has_md5() {
  try {
    const Hasher probe("md5");
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool has_arrived(const Store& store, const Upload& upload) {
  const std::optional<StoredObject> stored = find_object(store, upload.object);
  return stored && stored->sha256 == upload.sha256 && stored->size == upload.bytes.size();
}

enum class Commit {
  done,
  /// The object is there, but this request may not have made it, so its parts may be left over.
  found_in_place,
  /// Another write got in the way, and the store wants the parts anew.
  start_again,
};

/// Sends the request that makes the object appear.
Commit commit(const Store& store, const Upload& upload, StoreRequest request, bool may_start_again = false) {
  if (upload.before_it_appears) upload.before_it_appears();
  if (!upload.replace) request.headers["if-none-match"] = "*";
  const HttpReply reply = send_to_store(store, request);
  if (reply.succeeded()) {
    if (has_arrived(store, upload)) return Commit::done;
    fail("store {}: `{}` was accepted, but does not have the size and checksum that were sent", store.name,
         upload.object);
  }
  // A try can succeed and have its reply lost or spoiled. The next then finds the object in place (412), the parts
  // used up (404) or the first still at work (409). So what the store holds decides, not the reply.
  const bool may_have_arrived =
      reply.status == 404 || reply.status == 409 || reply.status == 412 || reply.status >= 500 || !reply.fault.empty();
  if (may_have_arrived && has_arrived(store, upload)) return Commit::found_in_place;
  const std::string code = error_code_of(reply);
  if (reply.status == 412 || code == "PreconditionFailed") {
    fail("store {}: someone else has just published a different `{}`; it was not replaced", store.name, upload.object);
  }
  if (code == write_conflict_code && may_start_again) return Commit::start_again;
  fail_with_reply(store, request, reply);
}

StoreRequest whole_upload_request(const Store& store, const Upload& upload) {
  Fields headers = object_headers(store, upload);
  headers["x-amz-checksum-sha256"] = base64_of_sha256(upload.sha256);
  return {.method = "PUT", .object = upload.object, .headers = headers, .body = &upload.bytes, .sha256 = upload.sha256};
}

Commit upload_in_parts(const Store& store, const Upload& upload, uint64_t part_size, bool may_start_again) {
  const bool with_md5 = has_md5();
  const auto send_part = [&](StoreRequest request, uint64_t offset, uint64_t size) {
    const ExtentSource part({&upload.bytes, offset, size});
    request.body = &part;
    // A bucket with Object Lock takes no part without it.
    if (with_md5) request.headers["content-md5"] = standard_base64(digest_of(part, "md5"));
    const HttpReply reply = send_to_store(store, request);
    if (!reply.succeeded() || reply.header("etag").empty()) fail_with_reply(store, request, reply);
    return reply.header("etag");
  };
  Commit result = Commit::done;
  const auto join_parts = [&](const StoreRequest& request) {
    // The store checks each part, but not that together they have the checksum that it records.
    if (to_hex(digest_of(upload.bytes)) != upload.sha256) fail("`{}` changed while it was being sent", upload.object);
    result = commit(store, upload, request, may_start_again);
    return result == Commit::done;
  };
  write_in_parts(store, {.object = upload.object,
                         .headers = object_headers(store, upload),
                         .size = upload.bytes.size(),
                         .part_size = part_size,
                         .progress_label = fmt::format("sending {} to {}", upload.object, store.name),
                         .make_part = send_part,
                         .join = join_parts});
  return result;
}

}  // namespace

void upload_object(const Store& store, const Upload& upload, uint64_t part_size) {
  if (upload.bytes.size() <= part_size) {
    commit(store, upload, whole_upload_request(store, upload));
    return;
  }
  for (unsigned tries = 1;; ++tries) {
    if (upload_in_parts(store, upload, part_size, tries <= store.http.retries) != Commit::start_again) return;
    log_warning("store {}: another write to `{}` got in the way; sending its parts again", store.name, upload.object);
    pause_after(tries);
  }
}

Swap swap_object(const Store& store, const Upload& upload, const std::string& etag) {
  StoreRequest request = whole_upload_request(store, upload);
  request.headers[etag.empty() ? "if-none-match" : "if-match"] = etag.empty() ? "*" : "\"" + etag + "\"";
  const HttpReply reply = send_to_store(store, request);
  if (reply.succeeded()) return {Swap::done, bare_etag(reply.header("etag"))};
  if (met_a_change(reply)) return {Swap::outdated};
  const bool may_be_the_name = reply.status == 400 || reply.status == 405 || reply.status == 501;
  if (upload.object.ends_with('/') && may_be_the_name && reply.fault.empty()) return {Swap::name_refused};
  fail_with_reply(store, request, reply);
}

}  // namespace truewheel
