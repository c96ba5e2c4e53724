// The rule: bytes from two replies are joined only if nothing suggests that they are of two different files.
//
//   GET                                   200  ETag: "a"  Content-Length: 500    cut after 200 bytes
//   GET  Range: bytes=200-  If-Range: "a" 206  ETag: "a"  Content-Range: bytes 200-499/500
//
// A server whose file has changed should answer the second request with 200 and all of the new file. Many ignore
// `If-Range`, so the version, the size and the range in a 206 are compared too. On any mismatch the next try starts
// from the first byte. RFC 9110, sections 13.1.5 and 14.
#include "remote/http/download.h"

#include <utility>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/http/reply_body.h"
#include "remote/http/retries.h"
#include "remote/http/transfer.h"
#include "remote/http/url.h"

namespace truewheel {
namespace {

constexpr uint64_t max_refusal_size = 16 << 20;  // The page that comes with an error status.
constexpr long partial_content = 206;
constexpr long range_not_satisfiable = 416;

/// The value for `If-Range`; empty when the reply names no version that promises the same bytes.
std::string version_named_by(const HttpReply& reply) {
  if (reply.header("etag").starts_with('"')) return reply.header("etag");
  // A file written in the very second of the reply can change again and keep its date.
  return reply.header("last-modified") == reply.header("date") ? "" : reply.header("last-modified");
}

/// The file that the tries of one download fill between them.
class Download {
 public:
  Download(const HttpRequest& request, std::string path, const ExpectedFile& expected)
      : request_(request), path_(std::move(path)), expected_(expected) {}

  Transfer try_once(const HttpOptions& options) {
    HttpRequest request = request_;
    const std::string version = version_named_by(first_reply_);
    resuming_ = size_ > 0 && (!version.empty() || expected_.has_checksum);
    if (resuming_) request.headers.push_back(fmt::format("Range: bytes={}-", size_));
    if (resuming_ && !version.empty()) request.headers.push_back("If-Range: " + version);
    started_ = false;
    mismatch_.clear();
    std::string refusal;
    Transfer transfer = run_transfer(request, options, [&](const HttpReply& reply, std::string_view piece) {
      if (brings_bytes(reply)) return take(reply, piece);
      if (refusal.size() + piece.size() > max_refusal_size) fail("{}", reply.outcome());
      refusal += piece;
      return true;
    });
    transfer.reply.body = std::move(refusal);
    if (transfer.failure.empty() && brings_bytes(transfer.reply)) finish(transfer);
    if (resuming_ && transfer.reply.status == range_not_satisfiable) mismatch_ = "the server has no more of the file";
    if (!mismatch_.empty()) {
      size_ = 0;
      transfer.fail_for_now(mismatch_);
    }
    return transfer;
  }

 private:
  bool brings_bytes(const HttpReply& reply) const {
    return reply.has_content() || (resuming_ && reply.status == partial_content);
  }

  /// False when the reply is of no use, with the reason in `mismatch_`.
  bool take(const HttpReply& reply, std::string_view piece) {
    if (!std::exchange(started_, true)) mismatch_ = reply.has_content() ? start(reply, piece) : resume(reply);
    if (mismatch_.empty() && total_ && size_ + piece.size() > *total_) {
      mismatch_ = "the server sent more than the file's size";
    }
    if (!mismatch_.empty()) return false;
    check_reply_size(size_ + piece.size(), request_.max_size);
    file_->write_at(size_, piece);
    size_ += piece.size();
    if (progress_) progress_->advance(piece.size());
    return true;
  }

  /// Returns why the reply is not the whole file, or "".
  std::string start(const HttpReply& reply, std::string_view first_piece) {
    if (is_web_page(first_piece)) return web_page_fault;
    const std::optional<ContentRange> range = parse_content_range(reply.header("content-range"));
    if (range && (range->start > 0 || range->end != range->total.value_or(range->end))) {
      return "the server sent a part of the file as the whole";
    }
    total_ = reply.announced_size();
    check_reply_size(total_.value_or(0), request_.max_size);
    file_.emplace(File::create(path_));
    size_ = 0;
    first_reply_ = reply;
    progress_.reset();
    if (total_.value_or(0) > 0) {
      progress_.emplace("fetching " + printable(percent_decode(base_name(shown_url(request_.url)))), *total_);
    }
    return "";
  }

  /// Returns why the reply does not continue the file, or "".
  std::string resume(const HttpReply& reply) {
    const std::optional<ContentRange> range = parse_content_range(reply.header("content-range"));
    if (!range || range->start != size_) return "the server sent a part of the file that was not asked for";
    const auto differs = [&](const std::string& name) {
      return reply.headers.contains(name) && first_reply_.headers.contains(name) &&
             reply.header(name) != first_reply_.header(name);
    };
    // Mirrors of one file can agree on a strong ETag and differ in the date.
    const bool same_tag = reply.header("etag").starts_with('"') && reply.header("etag") == first_reply_.header("etag");
    if (differs("etag") || (!same_tag && differs("last-modified")) ||
        (total_ && range->total && total_ != range->total)) {
      return "the file changed during the download";
    }
    if (!total_) total_ = range->total.value_or(range->end);
    return "";
  }

  void finish(Transfer& transfer) {
    if (!take(transfer.reply, "")) return;  // An empty file has no pieces.
    const uint64_t wanted = total_.value_or(transfer.reply.end_is_certain ? 0 : expected_.size.value_or(0));
    if (size_ < wanted) {
      transfer.fail_for_now(fmt::format("the reply ended after {} of the file's {} bytes", size_, wanted));
      return;
    }
    file_->close();
    transfer.reply.status = first_reply_.status;
  }

  const HttpRequest& request_;
  std::string path_;
  ExpectedFile expected_;
  std::optional<File> file_;
  std::optional<Progress> progress_;
  HttpReply first_reply_;  // The one that brought the first byte.
  uint64_t size_ = 0;
  std::optional<uint64_t> total_;

  // Of the current try.
  bool resuming_ = false;
  bool started_ = false;
  std::string mismatch_;
};

}  // namespace

HttpReply http_try_download(const HttpRequest& request, const std::string& path, const HttpOptions& options,
                            const ExpectedFile& expected) {
  Download download(request, path, expected);
  return with_retries(request, options, [&] { return download.try_once(options); });
}

void http_download(const std::string& url, const std::string& path, const HttpOptions& options,
                   const ExpectedFile& expected) {
  const HttpRequest request{.url = url, .max_size = expected.size.value_or(max_download_size)};
  require_content(request, http_try_download(request, path, options, expected));
}

}  // namespace truewheel
