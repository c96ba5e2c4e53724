#include "remote/store/store.h"

#include <algorithm>
#include <pugixml.hpp>

#include "base/bytes/digest.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr uint64_t max_reply_size = 1 << 20;

/// Divides `NAME=value`. Without a name, the whole text is the value.
std::pair<std::string, std::string> split_name(std::string_view text) {
  text = trim(text);
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  if (end == std::string_view::npos || text[end] != '=') return {"", std::string(text)};
  std::string name(text.substr(0, end));
  for (char& c : name) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return {name, std::string(trim(text.substr(end + 1)))};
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
                         .path = store.folder.path + percent_encode(request.object),
                         .query = canonical_query(request.query),
                         .headers = request.headers,
                         .sha256 = request.sha256};
  if (signable.sha256.empty()) signable.sha256 = to_hex(request.body ? digest_of(*request.body) : sha256(""));
  return {.method = request.method,
          .url = store.url(request.object) + (signable.query.empty() ? "" : "?" + signable.query),
          .sign = [&store,
                   signable] { return signed_headers(signable, store.credentials, store.region, std::time(nullptr)); },
          .body = request.body,
          .max_size = max_reply_size};
}

std::string hint_for(const Store& store, const HttpReply& reply) {
  const std::string region = reply.header("x-amz-bucket-region");
  if (!region.empty() && region != store.region) {
    return fmt::format("\nThe bucket is in `{}`: use that region's endpoint, and set `{}_REGION`.", region, store.name);
  }
  if (reply.status != 401 && reply.status != 403) return "";
  return fmt::format("\nCheck `{0}_ACCESS_KEY_ID` and `{0}_SECRET_ACCESS_KEY`, and that they may list, read and write.",
                     store.name);
}

}  // namespace

std::string Store::url(const std::string& object) const {
  return fmt::format("{}://{}{}{}", folder.scheme, folder.host, folder.path, percent_encode(object));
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
      problems.add("the store `{0}` has no credentials: set `{0}_ACCESS_KEY_ID` and `{0}_SECRET_ACCESS_KEY`",
                   store.name);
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
  return with_context("store " + store.name, [&] { return http_send(http_request(store, request), store.http); });
}

std::string xml_field(const std::string& xml, const char* root, const char* child) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  return document.child(root).child(child).text().get();
}

void fail_with_reply(const Store& store, const StoreRequest& request, const HttpReply& reply) {
  std::string reason;
  for (const char* field : {"Code", "Message"}) {
    if (const std::string text = xml_field(reply.body, "Error", field); !text.empty()) reason += ": " + text;
  }
  const Credentials& secrets = store.credentials;
  for (const std::string& secret : {secrets.session_token, secrets.secret_key, secrets.access_key}) {
    if (!secret.empty()) reason = replace_all(reason, secret, "***");
  }
  fail("store {}: {} {}: status {}{}{}", store.name, request.method, store.url(request.object), reply.status, reason,
       hint_for(store, reply));
}

void require_bucket(const Store& store) {
  // Only the reply to a GET says what is missing. Asking for an object works wherever the address names the bucket.
  const StoreRequest request{.method = "GET", .object = "truewheel-bucket-check"};
  const HttpReply reply = send_to_store(store, request);
  if (xml_field(reply.body, "Error", "Code") == "NoSuchBucket") {
    fail("store {}: the bucket of `{}` does not exist; check `--store`", store.name, store.url());
  }
  if (!reply.succeeded() && reply.status != 404) fail_with_reply(store, request, reply);
}

std::optional<StoredObject> find_object(const Store& store, const std::string& object) {
  const StoreRequest request{.method = "HEAD", .object = object};
  const HttpReply reply = send_to_store(store, request);
  if (reply.status == 404) return std::nullopt;
  if (!reply.succeeded()) fail_with_reply(store, request, reply);
  return StoredObject{.size = parse_unsigned(reply.header("content-length")).value_or(0),
                      .sha256 = lowercase(reply.header(checksum_header)),
                      .headers = {reply.headers.begin(), reply.headers.end()}};
}

std::string download_object(const Store& store, const std::string& object, const std::string& path) {
  HttpRequest request = http_request(store, {.method = "GET", .object = object});
  request.max_size = max_download_size;
  with_context("store " + store.name, [&] { http_download(request, path, store.http); });
  return to_hex(digest_of(File::open(path)));
}

}  // namespace truewheel
