// A plain copy ends at 5 GB, and few stores let it depend on its destination being absent. A copy in parts has neither
// limit, so every backup is made that way.
// https://docs.aws.amazon.com/AmazonS3/latest/API/API_UploadPartCopy.html
#include "remote/store/backup.h"

#include "base/errors/error.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "remote/store/parts.h"
#include "remote/store/store_errors.h"

namespace truewheel {
namespace {

constexpr const char* source_etag_header = "x-amz-meta-truewheel-source-etag";

bool is_backup_of(const std::optional<StoredObject>& backup, const StoredObject& source) {
  if (!backup || backup->size != source.size) return false;
  const auto recorded = backup->headers.find(source_etag_header);
  return backup->etag == source.etag || (recorded != backup->headers.end() && recorded->second == source.etag);
}

/// No ACL is among them: what was replaced for a reason should not stay public.
Fields backup_headers(const StoredObject& source) {
  Fields headers = source.headers;
  std::erase_if(headers, [](const auto& header) {
    return header.second.empty() || (header.first != "content-type" && !header.first.starts_with("x-amz-meta-"));
  });
  headers[source_etag_header] = source.etag;
  return headers;
}

void copy_in_store(const Bucket& bucket, const std::string& from, const StoredObject& source, const std::string& to,
                   uint64_t part_size) {
  const Store& store = bucket.top;
  const auto copy_part = [&](StoreRequest request, uint64_t offset, uint64_t size) {
    const MemorySource nothing("");
    request.body = &nothing;
    request.headers["x-amz-copy-source"] = percent_encode("/" + bucket.name + "/" + from, "/");
    if (size < source.size) {
      request.headers["x-amz-copy-source-range"] = fmt::format("bytes={}-{}", offset, offset + size - 1);
    }
    const HttpReply reply = send_to_store(store, request);
    std::string etag = xml_field(reply.body, "CopyPartResult", "ETag");
    if (!reply.succeeded() || etag.empty()) fail_with_reply(store, request, reply);
    return etag;
  };
  const auto join_parts = [&](StoreRequest request) {
    const std::optional<StoredObject> now = find_object(store, from);
    if (!now || now->etag != source.etag) fail("store {}: `{}` changed while it was being copied", store.name, from);
    request.headers["if-none-match"] = "*";
    const HttpReply reply = send_to_store(store, request);
    // As with an upload, a try can succeed and lose its reply. So what the store holds decides.
    if (is_backup_of(find_object(store, to), source)) return reply.succeeded();
    if (!reply.succeeded()) fail_with_reply(store, request, reply);
    fail("store {}: `{}` was accepted, but is not a copy of `{}`", store.name, to, from);
  };
  write_in_parts(store, {.object = to,
                         .headers = backup_headers(source),
                         .size = source.size,
                         .part_size = part_size,
                         .progress_label = fmt::format("backing up {} in {}", from, store.name),
                         .make_part = copy_part,
                         .join = join_parts});
}

}  // namespace

std::optional<std::string> back_up_object(const Bucket& bucket, const std::string& object, const std::string& prefix,
                                          uint64_t part_size, bool dry_run) {
  const std::string from = bucket.prefix + object;
  const std::string name = base_name(object);
  const std::optional<StoredObject> source = find_object(bucket.top, from);
  if (!source) return std::nullopt;
  for (const std::string& to : {prefix + name, prefix + percent_encode(source->etag) + "/" + name}) {
    const std::optional<StoredObject> there = find_object(bucket.top, to);
    if (is_backup_of(there, *source)) return std::nullopt;
    if (there) continue;
    if (!dry_run) copy_in_store(bucket, from, *source, to, part_size);
    return to;
  }
  fail("store {}: other files are in the way of a backup of `{}`; choose another `--backup`", bucket.top.name, name);
}

}  // namespace truewheel
