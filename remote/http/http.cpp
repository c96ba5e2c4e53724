#include "remote/http/http.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "remote/http/reply_body.h"
#include "remote/http/retries.h"
#include "remote/http/transfer.h"
#include "remote/http/url.h"

namespace truewheel {
namespace {

std::string_view meaning_of(long status) {
  if (status == 401 || status == 403) return " (access denied)";
  if (status == 404) return " (not found)";
  if (status == 206) return " (a part, which was not asked for)";
  if (status == 202 || status == 204 || status == 205 || status == 304) return " (no content)";
  if (status >= 300 && status < 400) return " (a redirect that cannot be followed)";
  return "";
}

Transfer try_into_memory(const HttpRequest& request, const HttpOptions& options) {
  std::string body;
  Transfer transfer = run_transfer(request, options, [&](const HttpReply& reply, std::string_view piece) {
    check_reply_size(std::max<uint64_t>(body.size() + piece.size(), reply.announced_size().value_or(0)),
                     request.max_size);
    body += piece;
    return true;
  });
  HttpReply& reply = transfer.reply;
  const std::string encoding = reply.header("content-encoding");
  if (!transfer.failure.empty() || !reply.has_content() || body.empty() || !is_compressed(encoding)) {
    reply.body = std::move(body);
  } else if (std::optional<std::string> text = decompress_body(std::move(body), encoding, request.max_size)) {
    reply.body = std::move(*text);
    reply.end_is_certain = true;
  } else {
    transfer.fail_for_now("the compressed reply is cut short or damaged");
  }
  return transfer;
}

}  // namespace

std::string HttpRequest::shown() const {
  return fmt::format("{} {}", method, shown_url(url));
}

std::string HttpReply::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::optional<uint64_t> HttpReply::announced_size() const {
  return parse_unsigned(header("content-length"));
}

std::string HttpReply::outcome() const {
  return fmt::format("status {}{}{}", status, meaning_of(status), fault.empty() ? "" : ": " + fault);
}

HttpReply http_send(const HttpRequest& request, const HttpOptions& options) {
  return with_retries(request, options, [&] { return try_into_memory(request, options); });
}

void require_content(const HttpRequest& request, const HttpReply& reply) {
  if (!reply.has_content()) fail("{}: {}", request.shown(), reply.outcome());
}

HttpReply http_get(const HttpRequest& request, const HttpOptions& options) {
  HttpReply reply = http_send(request, options);
  require_content(request, reply);
  return reply;
}

}  // namespace truewheel
