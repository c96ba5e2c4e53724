#include "remote/http/http.h"

#include <array>
#include <chrono>
#include <thread>

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/http/transfer.h"
#include "remote/http/url.h"

namespace truewheel {
namespace {

constexpr uint64_t first_pause_ms = 250;
constexpr uint64_t longest_pause_ms = 60'000;
constexpr uint64_t max_refusal_size = 16 << 20;  // The page that comes with an error status.

std::string describe(const HttpRequest& request) {
  return fmt::format("{} {}", request.method, shown_url(request.url));
}

/// Calls `try_once` until it gets a reply that another try would not improve, pausing twice as long each time.
HttpReply with_retries(const HttpRequest& request, const HttpOptions& options,
                       const std::function<Transfer()>& try_once) {
  constexpr std::array passing_statuses{408, 429, 500, 502, 503, 504};
  for (unsigned tries = 1;; ++tries) {
    Transfer transfer = with_context(describe(request), try_once);
    const bool replied = transfer.failure.empty();
    log_debug("{}: {}", describe(request), replied ? std::to_string(transfer.reply.status) : transfer.failure);
    const bool may_pass = replied ? contains(passing_statuses, transfer.reply.status) : transfer.worth_retrying;
    if (!may_pass || tries > options.retries) {
      if (replied) return std::move(transfer.reply);
      fail("{}: {}{}", describe(request), transfer.failure, tries > 1 ? fmt::format(" ({} tries)", tries) : "");
    }
    log_warning("{}: {}; trying again", describe(request),
                replied ? fmt::format("status {}", transfer.reply.status) : transfer.failure);
    const uint64_t asked_seconds = parse_unsigned(transfer.reply.header("retry-after")).value_or(0);
    const uint64_t pause =
        std::max(first_pause_ms << std::min(tries - 1, 16U), std::min(asked_seconds, longest_pause_ms) * 1000);
    std::this_thread::sleep_for(std::chrono::milliseconds(std::min(pause, longest_pause_ms)));
  }
}

uint64_t announced_size(const HttpReply& reply) {
  return parse_unsigned(reply.header("content-length")).value_or(0);
}

void check_size(uint64_t size, const HttpRequest& request) {
  if (size > request.max_size) fail("the reply is larger than the limit of {}", human_size(request.max_size));
}

void require_success(const HttpRequest& request, const HttpReply& reply) {
  if (reply.succeeded()) return;
  const bool denied = reply.status == 401 || reply.status == 403;
  fail("{}: status {}{}", describe(request), reply.status,
       reply.status == 404 ? " (not found)" : (denied ? " (access denied)" : ""));
}

/// The file that the tries of one download fill between them.
class Download {
 public:
  Download(const HttpRequest& request, std::string path) : request_(request), path_(std::move(path)) {}

  Transfer try_once(const HttpOptions& options) {
    HttpRequest request = request_;
    if (size_ > 0 && !version_.empty()) {
      request.headers.push_back(fmt::format("Range: bytes={}-", size_));
      request.headers.push_back("If-Range: " + version_);
    }
    bool started = false;
    uint64_t refusal_size = 0;
    const BodyReceiver receive = [&](const HttpReply& reply, std::string_view piece) {
      if (!reply.succeeded()) {
        refusal_size += piece.size();
        if (refusal_size > max_refusal_size) fail("status {}", reply.status);
        return;
      }
      if (!std::exchange(started, true)) start(reply);
      check_size(size_ + piece.size(), request_);
      file_->write_at(size_, piece);
      size_ += piece.size();
      if (progress_) progress_->advance(piece.size());
    };
    Transfer transfer = run_transfer(request, options, receive);
    if (transfer.failure.empty() && transfer.reply.succeeded()) {
      receive(transfer.reply, "");  // An empty file has no pieces.
      file_->close();
    }
    return transfer;
  }

 private:
  void start(const HttpReply& reply) {
    if (reply.status == 206) {
      if (file_ && reply.header("content-range").starts_with(fmt::format("bytes {}-", size_))) return;
      fail("the server sent a part of the file that was not asked for");
    }
    const uint64_t total = announced_size(reply);
    check_size(total, request_);
    file_.emplace(File::create(path_));
    size_ = 0;
    // A weak ETag does not promise the same bytes.
    version_ = reply.header("etag").starts_with('"') ? reply.header("etag") : "";
    if (total > 0) {
      progress_.emplace("fetching " + printable(percent_decode(base_name(shown_url(request_.url)))), total);
    }
  }

  const HttpRequest& request_;
  std::string path_;
  std::optional<File> file_;
  std::optional<Progress> progress_;
  uint64_t size_ = 0;
  std::string version_;
};

}  // namespace

std::string HttpReply::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

HttpReply http_send(const HttpRequest& request, const HttpOptions& options) {
  return with_retries(request, options, [&] {
    std::string body;
    Transfer transfer = run_transfer(request, options, [&](const HttpReply& reply, std::string_view piece) {
      check_size(std::max<uint64_t>(body.size() + piece.size(), announced_size(reply)), request);
      body += piece;
    });
    transfer.reply.body = std::move(body);
    return transfer;
  });
}

HttpReply http_get(const std::string& url, const HttpOptions& options, uint64_t max_size) {
  const HttpRequest request{.url = url, .max_size = max_size};
  HttpReply reply = http_send(request, options);
  require_success(request, reply);
  return reply;
}

HttpReply http_download(const HttpRequest& request, const std::string& path, const HttpOptions& options) {
  Download download(request, path);
  HttpReply reply = with_retries(request, options, [&] { return download.try_once(options); });
  require_success(request, reply);
  return reply;
}

}  // namespace truewheel
