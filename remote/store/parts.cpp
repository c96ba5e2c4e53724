#include "remote/store/parts.h"

#include <algorithm>

#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/system/scratch.h"
#include "base/text/escapes.h"
#include "base/text/text.h"
#include "remote/store/store_errors.h"

namespace truewheel {
namespace {

constexpr uint64_t max_parts = 10'000;

std::string begin_parts(const Store& store, const PartedObject& parted) {
  const MemorySource nothing("");
  const StoreRequest request{.method = "POST",
                             .object = parted.object,
                             .query = {{"uploads", ""}},
                             .headers = parted.headers,
                             .body = &nothing};
  const HttpReply reply = send_to_store(store, request);
  std::string id = xml_field(reply.body, "InitiateMultipartUploadResult", "UploadId");
  if (!reply.succeeded() || id.empty()) fail_with_reply(store, request, reply);
  return id;
}

/// Returns the list of parts that completes the upload.
std::string make_parts(const PartedObject& parted, const std::string& id) {
  const uint64_t part_size = std::max(parted.part_size, (parted.size + max_parts - 1) / max_parts);
  std::vector<std::string> entries(std::max<uint64_t>(1, (parted.size + part_size - 1) / part_size));
  Progress progress(parted.progress_label, parted.size);
  parallel_for(entries.size(), [&](size_t i) {
    const uint64_t offset = i * part_size;
    const uint64_t size = std::min(part_size, parted.size - offset);
    const std::string etag = parted.make_part(
        {.method = "PUT", .object = parted.object, .query = {{"partNumber", std::to_string(i + 1)}, {"uploadId", id}}},
        offset, size);
    entries[i] = fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", i + 1, escape_markup(etag));
    progress.advance(size);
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

}  // namespace

void write_in_parts(const Store& store, const PartedObject& parted) {
  const std::string id = begin_parts(store, parted);
  const OnInterrupt on_interrupt([&] {
    Store hurried = store;
    hurried.http = {.retries = 1, .timeout_seconds = 5};
    discard_parts(hurried, parted.object, id);
  });
  try {
    const std::string list = make_parts(parted, id);
    const MemorySource body(list);
    if (!parted.join({.method = "POST", .object = parted.object, .query = {{"uploadId", id}}, .body = &body})) {
      discard_parts(store, parted.object, id);
    }
  } catch (...) {
    discard_parts(store, parted.object, id);
    throw;
  }
}

}  // namespace truewheel
