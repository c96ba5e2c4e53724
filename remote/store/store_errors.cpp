#include "remote/store/store_errors.h"

#include <array>
#include <pugixml.hpp>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "remote/http/reply_body.h"

namespace truewheel {
namespace {

/// The codes that botocore retries, and those that S3 describes as passing.
constexpr auto passing_codes = std::to_array<std::string_view>(
    {// The store gave up waiting, or is busy.
     "RequestTimeout", "RequestTimeoutException", "PriorRequestNotComplete", "OperationAborted", "InternalError",
     "ServiceUnavailable",
     // The bytes were damaged on the way.
     "BadDigest", "IncompleteBody", "XAmzContentSHA256Mismatch",
     // Too many requests.
     "SlowDown", "Throttling", "ThrottlingException", "ThrottledException", "RequestThrottled",
     "RequestThrottledException", "TooManyRequestsException", "RequestLimitExceeded", "BandwidthLimitExceeded",
     "LimitExceededException", "ProvisionedThroughputExceededException", "TransactionInProgressException",
     "EC2ThrottledException"});

/// pugixml keeps what it read before an error, so half a list of grants would pass for the whole.
bool is_cut_xml(const HttpReply& reply) {
  const std::string_view text = trim(reply.body);
  if (text.empty()) return !reply.body.empty() || !reply.end_is_certain;
  pugi::xml_document document;
  return text.starts_with('<') && !document.load_buffer(text.data(), text.size());
}

bool describes_an_object(const HttpReply& reply) {
  const bool is_page = reply.header("content-type").starts_with("text/html") && reply.header("etag").empty();
  return reply.has_content() && reply.announced_size() && !is_page;
}

std::string advice_for(const Store& store, const HttpReply& reply) {
  const std::string code = error_code_of(reply);
  std::string region = reply.header("x-amz-bucket-region");
  if (region.empty()) region = xml_field(reply.body, "Error", "Region");
  // Other errors may name the region too, though it is not their cause.
  const bool may_be_region = code.empty() || code == "AuthorizationHeaderMalformed" || code.ends_with("Redirect") ||
                             code == "IllegalLocationConstraintException";
  if (may_be_region && !region.empty() && region != store.region) {
    return fmt::format("The bucket is in `{}`: use that region's endpoint, and set `{}_REGION`.", region, store.name);
  }
  if (code == "RequestTimeTooSkewed") {
    const std::string date = reply.header("date");
    return "This machine's clock is too far from the store's" + (date.empty() ? "" : ", which says " + date) +
           ". Set it right.";
  }
  if (code == "ExpiredToken" || code == "TokenRefreshRequired") {
    return fmt::format("The temporary keys have expired. Unset `{}_SESSION_TOKEN` and the keys, and get new ones.\n{}",
                       store.name, how_to_export_credentials(store));
  }
  if (code == "InvalidToken" || code == "InvalidTokenId") {
    return fmt::format("`{}_SESSION_TOKEN` must be the token that came with these keys, or unset for long-lived ones.",
                       store.name);
  }
  if (code == "InvalidAccessKeyId") {
    return fmt::format("Check `{0}_ACCESS_KEY_ID` and the endpoint. Temporary keys need `{0}_SESSION_TOKEN` too.",
                       store.name);
  }
  if (code == "SignatureDoesNotMatch") {
    return fmt::format("Check `{}_SECRET_ACCESS_KEY`, and that no proxy changes the request.", store.name);
  }
  if (code == "AccessControlListNotSupported") return "The bucket has ACLs turned off: give it no `--acl`.";
  if (code == "EntityTooLarge") return "Try a smaller `--part-size`.";
  if (code == "BadDigest" || code == "XAmzContentSHA256Mismatch") {
    return "The file changed while it was being sent, or was damaged on the way.";
  }
  if ((reply.status != 401 && reply.status != 403) || !reply.fault.empty()) return "";
  return fmt::format("Check `{0}_ACCESS_KEY_ID` and `{0}_SECRET_ACCESS_KEY`, and that they may list, read and write.",
                     store.name);
}

}  // namespace

std::string xml_field(const std::string& xml, const char* root, const char* child) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  return document.child(root).child(child).text().get();
}

std::string error_code_of(const HttpReply& reply) {
  return xml_field(reply.body, "Error", "Code");
}

std::string passing_fault_of(const std::string& method, const HttpReply& reply) {
  std::string code = error_code_of(reply);
  // After a conflict the parts of an upload are void, so the POST that joins them cannot just be repeated.
  if (code == write_conflict_code) return method == "POST" ? "" : code;
  if (contains(passing_codes, std::string_view(code))) return code;
  if (!reply.succeeded() || code == "PreconditionFailed") return "";
  // Joining parts is slow, so S3 sends status 200 first, then white space, then the result or an error.
  if (!code.empty()) return "the store reported an error after its status";
  if (is_web_page(reply.body)) return web_page_fault;
  if (method == "HEAD") return describes_an_object(reply) ? "" : "the reply does not describe an object";
  return (method == "GET" || method == "POST") && is_cut_xml(reply) ? "the reply is cut short" : "";
}

std::string fault_in_object(const HttpReply& reply) {
  if (reply.header("etag").empty()) return is_web_page(reply.body) ? web_page_fault : "the reply is not an object";
  return "";
}

bool met_a_change(const HttpReply& reply) {
  const std::string code = error_code_of(reply);
  return reply.status == 412 || code == "PreconditionFailed" || code == "NoSuchKey" || code == write_conflict_code;
}

std::string explain_reply(const Store& store, const HttpReply& reply) {
  const std::string text = error_code_of(reply).empty() ? reply.outcome() : fmt::format("status {}", reply.status);
  std::string reason;
  for (const char* field : {"Code", "Message"}) {
    if (const std::string value = xml_field(reply.body, "Error", field); !value.empty()) reason += ": " + value;
  }
  const Credentials& secrets = store.credentials;
  for (const std::string& secret : {secrets.session_token, secrets.secret_key, secrets.access_key}) {
    if (!secret.empty()) reason = replace_all(reason, secret, "***");
  }
  const std::string advice = advice_for(store, reply);
  return text + reason + (advice.empty() ? "" : "\n" + advice);
}

std::string how_to_export_credentials(const Store& store) {
  const std::string rename = store.name == "AWS" ? "" : fmt::format(" | sed 's/ AWS_/ {}_/'", store.name);
  return fmt::format(
      "To use an AWS profile, a web identity or an instance's role, first run "
      "`eval \"$(aws configure export-credentials --format env{})\"`.",
      rename);
}

}  // namespace truewheel
