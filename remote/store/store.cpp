#include "remote/store/store.h"

#include <algorithm>

#include "base/bytes/digest.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/http/download.h"
#include "remote/store/object_list.h"
#include "remote/store/store_errors.h"

namespace truewheel {
namespace {

/// Divides `NAME=value`. Without a name, the whole text is the value.
std::pair<std::string, std::string> split_name(std::string_view text) {
  text = trim(text);
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  if (end == std::string_view::npos || text[end] != '=') return {"", std::string(text)};
  return {uppercase(text.substr(0, end)), std::string(trim(text.substr(end + 1)))};
}

/// Secrets pasted into CI settings often end in a newline.
std::string setting(const Store& store, const std::string& suffix) {
  return std::string(trim(environment_variable(store.name + "_" + suffix).value_or("")));
}

UrlParts parse_folder(const std::string& url) {
  if (!is_http_url(url)) {
    refuse("`{}` is not the address of a store, which has the form `https://ENDPOINT/BUCKET/FOLDER`", shown_url(url));
  }
  if (shown_url(url) != url) {
    refuse("the address of the store `{}` cannot have a login, a query or a fragment", shown_url(url));
  }
  UrlParts folder = parse_url(url);
  folder.path = percent_encode(normal_path(percent_decode(folder.path)), "/");
  if (!folder.path.ends_with('/')) folder.path += '/';
  return folder;
}

void set_acl(std::vector<Store>& stores, const std::string& text) {
  const auto [name, given] = split_name(text);
  const std::string acl = lowercase(given);
  const std::vector<std::string> canned{"private",           "public-read",
                                        "public-read-write", "authenticated-read",
                                        "bucket-owner-read", "bucket-owner-full-control"};
  if (!contains(canned, acl)) refuse("`--acl` must be one of {}, not `{}`", join_quoted(canned), given);
  if (!name.empty() && std::ranges::count(stores, name, &Store::name) == 0) {
    refuse("`--acl` names the store `{}`, but no `--store` has that name", name);
  }
  for (Store& store : stores) {
    if (name.empty() || store.name == name) store.acl = acl;
  }
}

HttpRequest http_request(const Store& store, const StoreRequest& request) {
  RequestToSign signable{.method = request.method,
                         .host = store.folder.host,
                         .path = store.folder.path + percent_encode(request.object, "/"),
                         .query = canonical_query(request.query),
                         .headers = request.headers,
                         .sha256 = request.sha256};
  if (signable.sha256.empty()) signable.sha256 = to_hex(request.body ? digest_of(*request.body) : sha256(""));
  return {.method = request.method,
          .url = store.url(request.object) + (signable.query.empty() ? "" : "?" + signable.query),
          .sign = [&store,
                   signable] { return signed_headers(signable, store.credentials, store.region, std::time(nullptr)); },
          .body = request.body,
          .max_size = request.max_size,
          .find_fault =
              [method = request.method, brings_object = request.brings_object](const HttpReply& reply) {
                return brings_object && reply.succeeded() ? fault_in_object(reply) : passing_fault_of(method, reply);
              }};
}

}  // namespace

std::string Store::url(const std::string& object) const {
  return fmt::format("{}://{}{}{}", folder.scheme, folder.host, folder.path, percent_encode(object, "/"));
}

std::vector<Store> configure_stores(const std::vector<std::string>& addresses, const std::vector<std::string>& acls,
                                    const HttpOptions& http) {
  std::vector<Store> stores;
  Problems problems;
  for (const std::string& address : addresses) {
    const auto [name, url] = split_name(address);
    Store store{.name = name.empty() ? "AWS" : name, .folder = parse_folder(url), .http = http};
    if (std::ranges::any_of(stores, [&](const Store& other) { return other.url() == store.url(); })) {
      refuse("the store `{}` is given twice", store.url());
    }
    store.credentials = {setting(store, "ACCESS_KEY_ID"), setting(store, "SECRET_ACCESS_KEY"),
                         setting(store, "SESSION_TOKEN")};
    if (store.credentials.access_key.empty() || store.credentials.secret_key.empty()) {
      problems.add("the store `{0}` has no credentials: set `{0}_ACCESS_KEY_ID` and `{0}_SECRET_ACCESS_KEY`\n{1}",
                   store.name, how_to_export_credentials(store));
    }
    store.region = setting(store, "REGION");
    if (store.region.empty()) store.region = setting(store, "DEFAULT_REGION");
    if (store.region.empty()) store.region = "us-east-1";  // R2 takes it as its own `auto`.
    stores.push_back(std::move(store));
  }
  for (const std::string& acl : acls) set_acl(stores, acl);
  problems.raise_if_any();
  return stores;
}

HttpReply send_to_store(const Store& store, const StoreRequest& request) {
  HttpReply reply =
      with_context("store " + store.name, [&] { return http_send(http_request(store, request), store.http); });
  if (reply.succeeded() && !request.brings_object) reply.fault = error_code_of(reply);
  return reply;
}

void fail_with_reply(const Store& store, const StoreRequest& request, const HttpReply& reply) {
  fail("store {}: {} {}: {}", store.name, request.method, store.url(request.object), explain_reply(store, reply));
}

void require_bucket(const Store& store) {
  // Only the reply to a GET says what is missing. Asking for an object works wherever the address names the bucket.
  const StoreRequest request{.method = "GET", .object = "truewheel-bucket-check"};
  const HttpReply reply = send_to_store(store, request);
  if (error_code_of(reply) == "NoSuchBucket") {
    fail("store {}: the bucket of `{}` does not exist; check `--store`", store.name, store.url());
  }
  if (!reply.succeeded() && reply.status != 404) fail_with_reply(store, request, reply);
}

std::optional<StoredObject> find_object(const Store& store, const std::string& object) {
  const StoreRequest request{.method = "HEAD", .object = object};
  const HttpReply reply = send_to_store(store, request);
  if (reply.status == 404) return std::nullopt;
  // The reply to a HEAD has no error code. If the keys have expired since the start, a GET says so.
  if (reply.status == 400 || reply.status == 403) require_bucket(store);
  if (!reply.succeeded()) fail_with_reply(store, request, reply);
  return object_described_by(reply);
}

StoredObject object_described_by(const HttpReply& reply) {
  return StoredObject{.size = reply.announced_size().value_or(0),
                      .sha256 = lowercase(reply.header(checksum_header)),
                      .etag = bare_etag(reply.header("etag")),
                      .headers = {reply.headers.begin(), reply.headers.end()}};
}

std::string download_object(const Store& store, const std::string& object, uint64_t size, const std::string& path) {
  const StoreRequest get{.method = "GET", .object = object};
  HttpRequest request = http_request(store, get);
  request.max_size = max_download_size;
  // A success has its body in the file.
  request.find_fault = [](const HttpReply& reply) { return reply.succeeded() ? "" : passing_fault_of("GET", reply); };
  const HttpReply reply =
      with_context("store " + store.name, [&] { return http_try_download(request, path, store.http, {.size = size}); });
  if (!reply.has_content()) fail_with_reply(store, get, reply);
  const File file = File::open(path);
  if (file.size() != size) {
    fail("store {}: `{}` had {} bytes, but its download has {}", store.name, object, size, file.size());
  }
  return to_hex(digest_of(file));
}

}  // namespace truewheel
