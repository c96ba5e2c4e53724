// https://docs.aws.amazon.com/AmazonS3/latest/userguide/acl-overview.html
#include "remote/store/attributes.h"

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <set>

#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// The status with which a store that has no ACLs answers a request about them.
constexpr long not_implemented = 501;

bool outlives_the_bytes(const std::string& header) {
  constexpr std::array<std::string_view, 6> standard{
      "cache-control", "content-disposition", "content-language", "content-type", "expires", "x-amz-storage-class"};
  // Other tools record digests too, which would be false of the new bytes.
  constexpr std::array<std::string_view, 4> digests{"checksum", "md5", "sha256", "s3cmd-attrs"};
  if (!header.starts_with("x-amz-meta-")) return contains(standard, std::string_view(header));
  return std::ranges::none_of(digests, [&](std::string_view word) { return has_text(header, word); });
}

/// A store reports grants, not the canned ACL that made them. Nothing when no canned ACL gives these grants.
std::optional<std::string> canned_acl_of(const std::string& xml) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  const pugi::xml_node policy = document.child("AccessControlPolicy");
  if (!policy) return std::nullopt;
  const std::string owner = policy.child("Owner").child_value("ID");
  std::set<std::string> grants;
  for (const pugi::xml_node grant : policy.child("AccessControlList").children("Grant")) {
    const std::string group = grant.child("Grantee").child_value("URI");
    if (group.empty() && owner == grant.child("Grantee").child_value("ID")) continue;
    grants.insert(base_name(group) + " " + grant.child_value("Permission"));
  }
  if (grants.empty()) return "private";
  if (grants == std::set<std::string>{"AllUsers READ"}) return "public-read";
  if (grants == std::set<std::string>{"AllUsers READ", "AllUsers WRITE"}) return "public-read-write";
  if (grants == std::set<std::string>{"AuthenticatedUsers READ"}) return "authenticated-read";
  return std::nullopt;
}

std::optional<std::string> read_acl(const Store& store, const std::string& object) {
  const StoreRequest request{.method = "GET", .object = object, .query = {{"acl", ""}}};
  const HttpReply reply = send_to_store(store, request);
  if (reply.status == not_implemented) return "private";
  // To go on would make a public object private because of a fault that a rerun may not meet.
  if (!reply.fault.empty()) fail_with_reply(store, request, reply);
  return reply.succeeded() ? canned_acl_of(reply.body) : std::nullopt;
}

}  // namespace

Fields attributes_to_keep(const Store& store, const std::string& object) {
  const std::optional<StoredObject> stored = find_object(store, object);
  if (!stored) return {};
  Fields kept = stored->headers;
  std::erase_if(kept, [](const auto& header) { return header.second.empty() || !outlives_the_bytes(header.first); });
  kept.merge(acl_like(store, object));
  return kept;
}

Fields acl_like(const Store& store, const std::string& object) {
  Fields kept;
  if (!store.acl.empty()) return kept;
  const std::optional<std::string> acl = read_acl(store, object);
  if (!acl) {
    log_warning("store {}: the ACL of `{}` is unreadable or not a canned one, so it is not kept; set one with `--acl`",
                store.name, object);
  } else if (*acl != "private") {
    kept[acl_header] = *acl;
  }
  return kept;
}

AclChange apply_acl(const Store& store, const std::string& object, bool dry_run) {
  if (store.acl.empty() || read_acl(store, object) == store.acl) return AclChange::none;
  if (dry_run) return AclChange::made;
  const MemorySource nothing("");
  const StoreRequest request{.method = "PUT",
                             .object = object,
                             .query = {{"acl", ""}},
                             .headers = {{acl_header, store.acl}},
                             .body = &nothing};
  const HttpReply reply = send_to_store(store, request);
  if (reply.status == not_implemented) return AclChange::unsupported;
  if (!reply.succeeded()) fail_with_reply(store, request, reply);
  return AclChange::made;
}

}  // namespace truewheel
