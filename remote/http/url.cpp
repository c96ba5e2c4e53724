#include "remote/http/url.h"

#include <curl/curl.h>

#include <memory>

#include "base/errors/error.h"
#include "base/text/escapes.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

using UrlHandle = std::unique_ptr<CURLU, void (*)(CURLU*)>;

/// Sets an absolute address, or follows a link from the one the handle has.
void move_to(const UrlHandle& handle, std::string_view link) {
  const std::string escaped = escaped_link(trim(link));
  const CURLUcode code = curl_url_set(handle.get(), CURLUPART_URL, escaped.c_str(), CURLU_NON_SUPPORT_SCHEME);
  if (code == CURLUE_OK) return;
  // RHEL 9's libcurl has no words for these codes.
  fail("`{}` is not a usable address: {}", shown_url(link),
       code == CURLUE_BAD_PORT_NUMBER ? "its port is not a number up to 65535"
                                      : "its host name or another part is not valid");
}

UrlHandle open_url(std::string_view url) {
  if (!is_http_url(trim(url))) fail("`{}` is not an `http://` or `https://` address", shown_url(url));
  UrlHandle handle(curl_url(), curl_url_cleanup);
  move_to(handle, url);
  return handle;
}

std::string part_of(const UrlHandle& handle, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(handle.get(), part, &text, flags) != CURLUE_OK || text == nullptr) return "";
  const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
  return text;
}

}  // namespace

bool is_http_url(std::string_view text) {
  const std::string start = lowercase(text.substr(0, 8));
  return start.starts_with("http://") || start.starts_with("https://");
}

std::string escaped_link(std::string_view link) {
  return percent_encode(link, "!#$%&'()*+,/:;=?@[]");
}

UrlParts parse_url(std::string_view url) {
  const UrlHandle handle = open_url(url);
  const std::string port = part_of(handle, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
  return {.scheme = lowercase(part_of(handle, CURLUPART_SCHEME)),
          .host = part_of(handle, CURLUPART_HOST) + (port.empty() ? "" : ":" + port),
          .path = part_of(handle, CURLUPART_PATH),
          .query = part_of(handle, CURLUPART_QUERY),
          .fragment = part_of(handle, CURLUPART_FRAGMENT)};
}

std::string join_url(std::string_view base, std::string_view link) {
  link = trim(link);
  const UrlHandle handle = open_url(base);
  // libcurl takes `mailto:x` for a relative path, and its versions differ on links that are only a fragment.
  const size_t colon = link.find(':');
  if (colon != std::string_view::npos && colon < link.find_first_of("/?#") && !is_http_url(link)) {
    fail("`{}` is not an `http://` or `https://` address", shown_url(link));
  }
  curl_url_set(handle.get(), CURLUPART_FRAGMENT, nullptr, 0);
  if (link.empty() || link.starts_with('#')) return part_of(handle, CURLUPART_URL) + std::string(link);
  move_to(handle, link);
  return part_of(handle, CURLUPART_URL);
}

std::string url_without_login(std::string_view url) {
  const size_t slashes = url.find("//");
  const size_t start = slashes == std::string_view::npos ? 0 : slashes + 2;
  const size_t at = url.substr(0, url.find_first_of("/?#", start)).rfind('@');
  if (at == std::string_view::npos || at < start) return std::string(url);
  return std::string(url.substr(0, start)) + std::string(url.substr(at + 1));
}

std::string shown_url(std::string_view url) {
  std::string bare = url_without_login(url);
  // A password with an unescaped `/`, `?` or `#` shows as a port that is not a number.
  const size_t start = has_text(bare, "//") ? bare.find("//") + 2 : 0;
  const std::string host = bare.substr(start, bare.find_first_of("/?#", start) - start);
  const size_t colon = host.rfind(':');
  const size_t at = bare.rfind('@');
  if (colon != std::string::npos && !parse_unsigned(host.substr(colon + 1)) && at != std::string::npos && at > start) {
    bare.erase(start, at + 1 - start);
  }
  return bare.substr(0, bare.find_first_of("?#"));
}

}  // namespace truewheel
