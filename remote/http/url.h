// HTTP and HTTPS addresses as text. Nothing here touches the network.
#pragma once

#include <string>
#include <string_view>

#include "base/text/escapes.h"

namespace truewheel {

/// Whether `text` starts with `http://` or `https://`, in any letter case.
bool is_http_url(std::string_view text);

/// With spaces and bytes that are not ASCII escaped, as a browser would send it.
std::string escaped_link(std::string_view link);

/// Escapes are left as they were written.
struct UrlParts {
  std::string scheme;
  std::string host;  // With `:port`, unless the port is the scheme's own.
  std::string path;  // Starts with `/`.
  std::string query;
  std::string fragment;
};

/// Fails on anything but an HTTP or HTTPS address.
UrlParts parse_url(std::string_view url);

/// Resolves a link as a browser would: `base` needs a final `/` to count as a folder. Spaces and non-ASCII bytes
/// are escaped. Fails when the result is not an HTTP or HTTPS address, so a page cannot point at a local file.
std::string join_url(std::string_view base, std::string_view link);

/// Without `user:password@`.
std::string url_without_login(std::string_view url);
/// For messages: without the login, the query (where signed links keep their secret) and the fragment.
std::string shown_url(std::string_view url);

}  // namespace truewheel
