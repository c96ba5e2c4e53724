#include "remote/store/bucket.h"

#include <set>

#include "base/errors/error.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

StoreRequest list_request(const std::string& prefix) {
  return {.method = "GET",
          .query = {{"list-type", "2"}, {"prefix", prefix}, {"delimiter", "/"}, {"encoding-type", "url"}},
          .max_size = 16 << 20};
}

std::optional<ObjectList> list_in_reply(const Store& store, const HttpReply& reply) {
  if (!reply.has_content()) return std::nullopt;
  return with_context("store " + store.name, [&] { return parse_object_list(reply.body); });
}

[[noreturn]] void fail_to_list(const Store& store, const StoreRequest& request, const HttpReply& reply) {
  if (!reply.has_content()) fail_with_reply(store, request, reply);
  fail("store {}: the reply is not a list of objects; `--store` must name a bucket", store.name);
}

}  // namespace

Bucket locate_bucket(const Store& store) {
  Store host = store;
  host.folder.path = "/";
  const std::string path = percent_decode(store.folder.path).substr(1);
  const auto probe = [](const std::string& bucket, const std::string& prefix) {
    StoreRequest request = list_request(prefix);
    request.object = bucket;
    request.query["max-keys"] = "1";
    return request;
  };

  std::string_view prefix = path;
  const std::string first(take_until(prefix, '/'));
  const StoreRequest request = probe(first, std::string(prefix));
  const HttpReply reply = send_to_store(host, request);
  if (const std::optional<ObjectList> list = list_in_reply(host, reply); list && list->bucket == first) {
    host.folder.path += percent_encode(first) + "/";
    return {host, first, std::string(prefix)};
  }
  const std::optional<ObjectList> list = list_in_reply(host, send_to_store(host, probe("", path)));
  if (!list) fail_to_list(host, request, reply);
  return {host, list->bucket, path};
}

std::string prefix_of_folder(const Bucket& bucket, const std::string& folder, std::string_view flag) {
  const std::string path = normal_path(bucket.prefix + folder);
  if (folder.starts_with('/') || (!path.empty() && !is_plain_relative_path(path))) {
    refuse("`{}` takes a folder of the bucket, as a path from that of `--store`; `{}` is not one", flag, folder);
  }
  return path.empty() ? "" : path + "/";
}

ObjectList list_objects(const Bucket& bucket, const std::string& prefix) {
  ObjectList all{.bucket = bucket.name};
  std::set<std::string> tokens;
  for (StoreRequest request = list_request(prefix);;) {
    const HttpReply reply = send_to_store(bucket.top, request);
    const std::optional<ObjectList> list = list_in_reply(bucket.top, reply);
    if (!list) fail_to_list(bucket.top, request, reply);
    all.objects.insert(all.objects.end(), list->objects.begin(), list->objects.end());
    all.folders.insert(all.folders.end(), list->folders.begin(), list->folders.end());
    if (list->next.empty()) return all;
    if (!tokens.insert(list->next).second) fail("store {}: the list of objects repeats itself", bucket.top.name);
    request.query["continuation-token"] = list->next;
  }
}

}  // namespace truewheel
