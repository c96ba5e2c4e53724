// https://docs.aws.amazon.com/AmazonS3/latest/userguide/mpuoverview.html
#include "remote/store/upload.h"

#include <algorithm>

#include "base/bytes/digest.h"
#include "base/bytes/extent.h"
#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/system/scratch.h"
#include "base/text/escapes.h"
#include "base/text/text.h"
#include "remote/http/retries.h"
#include "remote/store/attributes.h"
#include "remote/store/store_errors.h"

namespace truewheel {
namespace {

constexpr uint64_t max_parts = 10'000;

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

void upload_whole(const Store& store, const Upload& upload) {
  Fields headers = object_headers(store, upload);
  headers["x-amz-checksum-sha256"] = base64_of_sha256(upload.sha256);
  commit(
      store, upload,
      {.method = "PUT", .object = upload.object, .headers = headers, .body = &upload.bytes, .sha256 = upload.sha256});
}

std::string begin_parts(const Store& store, const Upload& upload) {
  const MemorySource nothing("");
  const StoreRequest request{.method = "POST",
                             .object = upload.object,
                             .query = {{"uploads", ""}},
                             .headers = object_headers(store, upload),
                             .body = &nothing};
  const HttpReply reply = send_to_store(store, request);
  std::string id = xml_field(reply.body, "InitiateMultipartUploadResult", "UploadId");
  if (!reply.succeeded() || id.empty()) fail_with_reply(store, request, reply);
  return id;
}

/// Returns the list of parts that completes the upload.
std::string send_parts(const Store& store, const Upload& upload, const std::string& id, uint64_t part_size) {
  std::vector<std::string> entries((upload.bytes.size() + part_size - 1) / part_size);
  Progress progress(fmt::format("sending {} to {}", upload.object, store.name), upload.bytes.size());
  const bool with_md5 = has_md5();
  parallel_for(entries.size(), [&](size_t i) {
    const uint64_t offset = i * part_size;
    const ExtentSource part({&upload.bytes, offset, std::min(part_size, upload.bytes.size() - offset)});
    StoreRequest request{.method = "PUT",
                         .object = upload.object,
                         .query = {{"partNumber", std::to_string(i + 1)}, {"uploadId", id}},
                         .body = &part};
    // A bucket with Object Lock takes no part without it.
    if (with_md5) request.headers["content-md5"] = standard_base64(digest_of(part, "md5"));
    const HttpReply reply = send_to_store(store, request);
    if (!reply.succeeded() || reply.header("etag").empty()) fail_with_reply(store, request, reply);
    entries[i] = fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", i + 1,
                             escape_markup(reply.header("etag")));
    progress.advance(part.size());
  });
  return fmt::format(
      R"(<CompleteMultipartUpload xmlns="http://s3.amazonaws.com/doc/2006-03-01/">{}</CompleteMultipartUpload>)",
      join(entries, ""));
}

/// A store keeps the parts of an unfinished upload, and charges for them, until it is told to discard them.
void discard_parts(const Store& store, const std::string& object, const std::string& id) {
  try {
    const StoreRequest request{.method = "DELETE", .object = object, .query = {{"uploadId", id}}};
    const HttpReply reply = send_to_store(store, request);
    if (!reply.succeeded() && reply.status != 404) fail_with_reply(store, request, reply);
  } catch (const Error& error) {
    log_warning("the parts of upload `{}` are still in the store: {}", id, error.what());
  }
}

Commit upload_in_parts(const Store& store, const Upload& upload, uint64_t part_size, bool may_start_again) {
  const std::string id = begin_parts(store, upload);
  const OnInterrupt on_interrupt([&] {
    Store hurried = store;
    hurried.http = {.retries = 1, .timeout_seconds = 5};
    discard_parts(hurried, upload.object, id);
  });
  try {
    const std::string list = send_parts(store, upload, id, part_size);
    // The store checks each part, but not that together they have the checksum that it records.
    if (to_hex(digest_of(upload.bytes)) != upload.sha256) fail("`{}` changed while it was being sent", upload.object);
    const MemorySource body(list);
    const StoreRequest complete{.method = "POST", .object = upload.object, .query = {{"uploadId", id}}, .body = &body};
    const Commit result = commit(store, upload, complete, may_start_again);
    if (result != Commit::done) discard_parts(store, upload.object, id);
    return result;
  } catch (...) {
    discard_parts(store, upload.object, id);
    throw;
  }
}

}  // namespace

void upload_object(const Store& store, const Upload& upload, uint64_t part_size) {
  if (upload.bytes.size() <= part_size) return upload_whole(store, upload);
  part_size = std::max(part_size, (upload.bytes.size() + max_parts - 1) / max_parts);
  for (unsigned tries = 1;; ++tries) {
    if (upload_in_parts(store, upload, part_size, tries <= store.http.retries) != Commit::start_again) return;
    log_warning("store {}: another write to `{}` got in the way; sending its parts again", store.name, upload.object);
    pause_after(tries);
  }
}

}  // namespace truewheel
