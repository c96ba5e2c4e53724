#include "remote/store/object_bytes.h"

#include <algorithm>
#include <utility>

#include "base/errors/error.h"
#include "base/system/file.h"
#include "remote/http/reply_body.h"
#include "remote/store/store_errors.h"

namespace truewheel {

std::optional<ObjectText> read_object(const Store& store, const std::string& key) {
  const StoreRequest request{.method = "GET", .object = key, .brings_object = true, .max_size = max_text_size};
  HttpReply reply = send_to_store(store, request);
  if (reply.status == 404) return std::nullopt;
  if (!reply.has_content()) fail_with_reply(store, request, reply);
  return ObjectText{std::move(reply.body), object_described_by(reply)};
}

ObjectBytes::ObjectBytes(const Store& store, ObjectEntry entry, uint64_t least)
    : store_(store), entry_(std::move(entry)), least_(least) {}

void ObjectBytes::read_into(uint64_t offset, char* buffer, size_t count) const {
  if (!fits(offset, count, size())) fail("the data is cut short");
  if (count == 0) return;
  if (offset < start_ || !fits(offset - start_, count, window_.size())) {
    // Near the end the window reaches back, as a ZIP file is read from there.
    const uint64_t length = std::min(std::max<uint64_t>(count, least_), size());
    fetch(std::min(offset, size() - length), length);
  }
  window_.copy(buffer, count, offset - start_);
}

void ObjectBytes::fetch(uint64_t start, uint64_t count) const {
  StoreRequest request{.method = "GET",
                       .object = entry_.key,
                       .headers = {{"range", fmt::format("bytes={}-{}", start, start + count - 1)},
                                   {"if-match", "\"" + entry_.etag + "\""}},
                       .brings_object = true};
  request.max_size += count;
  in_request_ = true;
  HttpReply reply = send_to_store(store_, request);
  if (!reply.succeeded() && !met_a_change(reply)) fail_with_reply(store_, request, reply);
  if (!reply.succeeded() || bare_etag(reply.header("etag")) != entry_.etag) throw ObjectChanged();
  const std::optional<ContentRange> range = parse_content_range(reply.header("content-range"));
  if (reply.body.size() != count || (range ? range->start : 0) != start) {
    fail("store {}: the part of `{}` that came is not the one that was asked for", store_.name, entry_.key);
  }
  in_request_ = false;
  start_ = start;
  window_ = std::move(reply.body);
}

}  // namespace truewheel
