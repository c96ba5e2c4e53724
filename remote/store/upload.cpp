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
#include "remote/store/attributes.h"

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

std::string base64_of_sha256(const std::string& hex) {
  std::string digest;
  for (size_t i = 0; i < hex.size(); i += 2) digest += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  return replace_all(replace_all(to_base64_url(digest), "-", "+"), "_", "/") + "=";
}

bool has_arrived(const Store& store, const Upload& upload) {
  const std::optional<StoredObject> stored = find_object(store, upload.object);
  return stored && stored->sha256 == upload.sha256 && stored->size == upload.bytes.size();
}

/// Sends the request that makes the object appear. False means that an equal object was there first.
bool commit(const Store& store, const Upload& upload, StoreRequest request) {
  if (!upload.replace) request.headers["if-none-match"] = "*";
  HttpReply reply = send_to_store(store, request);
  // Joining parts is slow, so S3 sends status 200 first, and any error after it.
  const auto failed_late = [&] { return reply.succeeded() && !xml_field(reply.body, "Error", "Code").empty(); };
  for (unsigned i = 0; i < store.http.retries && failed_late(); ++i) reply = send_to_store(store, request);
  if (reply.succeeded() && !failed_late()) {
    if (has_arrived(store, upload)) return true;
    fail("store {}: `{}` was accepted, but does not have the size and checksum that were sent", store.name,
         upload.object);
  }
  // When the reply to a first try is lost, the second finds the object in place or the parts used up.
  if ((reply.status == 412 || reply.status == 404) && has_arrived(store, upload)) return false;
  if (reply.status == 412) {
    fail("store {}: someone else has just published a different `{}`; it was not replaced", store.name, upload.object);
  }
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
  parallel_for(entries.size(), [&](size_t i) {
    const uint64_t offset = i * part_size;
    const ExtentSource part({&upload.bytes, offset, std::min(part_size, upload.bytes.size() - offset)});
    const StoreRequest request{.method = "PUT",
                               .object = upload.object,
                               .query = {{"partNumber", std::to_string(i + 1)}, {"uploadId", id}},
                               .body = &part};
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

void upload_in_parts(const Store& store, const Upload& upload, uint64_t part_size) {
  const std::string id = begin_parts(store, upload);
  const OnInterrupt on_interrupt([&] {
    Store hurried = store;
    hurried.http = {.retries = 1, .timeout_seconds = 5};
    discard_parts(hurried, upload.object, id);
  });
  try {
    const std::string list = send_parts(store, upload, id, part_size);
    const MemorySource body(list);
    const StoreRequest complete{.method = "POST", .object = upload.object, .query = {{"uploadId", id}}, .body = &body};
    if (!commit(store, upload, complete)) discard_parts(store, upload.object, id);
  } catch (...) {
    discard_parts(store, upload.object, id);
    throw;
  }
}

}  // namespace

void upload_object(const Store& store, const Upload& upload, uint64_t part_size) {
  if (upload.bytes.size() <= part_size) return upload_whole(store, upload);
  upload_in_parts(store, upload, std::max(part_size, (upload.bytes.size() + max_parts - 1) / max_parts));
}

}  // namespace truewheel
