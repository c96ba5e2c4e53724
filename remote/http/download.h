// Fetches a file to disk, and after a cut asks only for the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "remote/http/http.h"

namespace truewheel {

/// Far above any wheel or package; the disk is the real limit.
constexpr uint64_t max_download_size = uint64_t{256} << 30;

/// What the caller knows of the file beforehand.
struct ExpectedFile {
  /// Shows that a reply was cut when the reply itself cannot.
  std::optional<uint64_t> size;
  /// The caller will compare a checksum, so the download may resume although the server names no version of the file.
  bool has_checksum = false;
};

/// Returns the last reply. If that `has_content`, the whole file is at `path`, which is created or emptied; if not,
/// the reply holds the server's explanation. Fails when no try got a whole file, and on a web page in its place.
/// Give it the path of a `PendingFile` or one in a `ScratchFolder`, so that a failure leaves nothing behind.
HttpReply http_try_download(const HttpRequest& request, const std::string& path, const HttpOptions& options,
                            const ExpectedFile& expected);

/// The same, failing on a reply without content.
void http_download(const std::string& url, const std::string& path, const HttpOptions& options,
                   const ExpectedFile& expected);

}  // namespace truewheel
