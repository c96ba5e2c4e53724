#include "remote/index/package_index.h"

#include <algorithm>
#include <set>

#include "base/bytes/digest.h"
#include "base/json/json.h"
#include "base/log/log.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/http/download.h"
#include "remote/http/reply_body.h"
#include "remote/http/url.h"
#include "remote/index/unhashed.h"
#include "repair/wheel/wheel.h"

namespace truewheel {
namespace {

/// As with pip, the index's login serves every link to the same scheme, host and port that has none of its own.
std::string with_login_of(const std::string& index, const std::string& url) {
  const size_t login_size = index.size() - url_without_login(index).size();
  if (login_size == 0 || url_without_login(url) != url) return url;
  const UrlParts ours = parse_url(index);
  const UrlParts theirs = parse_url(url);
  if (ours.scheme != theirs.scheme || lowercase(ours.host) != lowercase(theirs.host)) return url;
  return std::string(url).insert(url.find("//") + 2, index.substr(index.find("//") + 2, login_size));
}

bool is_json_reply(const HttpReply& reply) {
  return has_text(lowercase(reply.header("content-type")), "json");
}

std::string fault_in_page(const HttpReply& reply) {
  if (!reply.has_content()) return "";
  const bool cut = is_json_reply(reply) ? !reply.end_is_certain && !Json::accept(reply.body)
                                        : is_cut_html_page(reply.body, reply.end_is_certain);
  return cut ? "the page is cut short" : "";
}

/// For a page with no file of the project: what it seems to be instead, or "" if it is merely empty.
std::string what_page_is_instead(const HttpRequest& request, const HttpReply& reply,
                                 const std::vector<ListedFile>& files) {
  std::vector<std::string> signs;
  if (is_login_page(reply.body)) signs.emplace_back("the page is a login form");
  if (const auto other = std::ranges::find_if(files, is_wheel); other != files.end()) {
    signs.push_back(fmt::format("the page lists other files, such as `{}`", other->name));
  }
  if (shown_url(reply.url) != shown_url(request.url)) {
    signs.push_back("the request was redirected to " + shown_url(reply.url));
  }
  return join(signs, ", and ");
}

/// Why a download is not the listed file; empty when it is.
std::string fault_in_download(const ListedFile& file, const std::string& path, const std::string& sha256) {
  if (file.hash.empty()) {
    try {
      require_whole_archive(path, file.name);
      return "";
    } catch (const Error& error) {
      return fmt::format("the download of `{}` is cut short, damaged or another file: {}", file.name, error.what());
    }
  }
  const std::string& algorithm = file.hash.algorithm;
  const std::string actual = algorithm == "sha256" ? sha256 : to_hex(digest_of(File::open(path), algorithm));
  if (actual == file.hash.hex) return "";
  return fmt::format("`{}` has the wrong hash: the index lists {}, but the download has {}={}", file.name,
                     file.hash.text(), algorithm, actual);
}

}  // namespace

PackageIndex::PackageIndex(const std::string& url, HttpOptions options) : url_(join_url(url, "")), options_(options) {
  if (has_text(url_, "?")) refuse("the address of an index cannot have a query");
  if (!url_.ends_with('/')) url_ += '/';
}

std::vector<ListedFile> PackageIndex::read_page(const std::string& project) const {
  const HttpRequest request{
      .url = url_ + project + "/",
      .headers = {"Accept: application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, "
                  "text/html;q=0.01",
                  "Cache-Control: max-age=0"},
      .compressed = true,
      .find_fault = fault_in_page};
  const HttpReply reply = http_send(request, options_);
  return with_context(shown_url(request.url), [&] {
    if (reply.status == 404) fail("the index has no project `{}` (status 404)", project);
    if (reply.status == 401 || reply.status == 403) {
      fail("status {}: the index wants a login, or is a bucket that has no project `{}`", reply.status, project);
    }
    if (!reply.has_content()) fail("{}", reply.outcome());
    std::vector<ListedFile> files =
        is_json_reply(reply) ? parse_json_page(reply.body, reply.url) : parse_html_page(reply.body, reply.url);
    const auto is_wanted = [&](const ListedFile& file) { return version_of(file, project).has_value(); };
    const std::string instead =
        std::ranges::any_of(files, is_wanted) ? "" : what_page_is_instead(request, reply, files);
    if (!instead.empty()) fail("the index lists no wheel or source distribution of `{}`: {}", project, instead);
    return files;
  });
}

std::vector<ListedFile> PackageIndex::find(const Requirement& requirement, const FileFilter& filter) {
  if (!pages_.contains(requirement.name)) pages_.emplace(requirement.name, read_page(requirement.name));
  return select_files(pages_.at(requirement.name), requirement, filter);
}

std::vector<ListedFile> PackageIndex::find_all(const std::vector<Requirement>& requirements, const FileFilter& filter) {
  std::vector<ListedFile> files;
  std::set<std::string> names;
  Problems problems;
  for (const Requirement& requirement : requirements) {
    try {
      for (ListedFile& file : find(requirement, filter)) {
        if (names.insert(file.name).second) files.push_back(std::move(file));
      }
    } catch (const Error& error) {
      problems.add("{}", error.what());
    }
  }
  problems.raise_if_any();
  return files;
}

std::string PackageIndex::fetch(const ListedFile& file, const std::string& path, const HashOverride& accepts) const {
  const bool hashed = !file.hash.empty();
  if (!hashed) log_warning("the index lists no hash for `{}`, so it is only checked for damage", file.name);
  for (bool last_try = options_.retries == 0;; last_try = true) {
    http_download(with_login_of(url_, file.url), path, options_, {.has_checksum = hashed});
    std::string sha256 = to_hex(digest_of(File::open(path)));
    const std::string fault = fault_in_download(file, path, sha256);
    if (fault.empty() || (hashed && accepts && accepts(sha256))) return sha256;
    if (last_try && !hashed) fail("{}", fault);
    if (last_try) {
      fail("{}\nEither the file is damaged, or it was replaced and the index's page has not been rebuilt.", fault);
    }
    log_warning("{}; trying again", fault);
  }
}

std::optional<std::string> PackageIndex::fetch_separate_metadata(const ListedFile& wheel,
                                                                 const ListedHash& hash) const {
  HttpRequest request{.url = with_login_of(url_, wheel.url), .compressed = true};
  request.url.insert(std::min(request.url.find('?'), request.url.size()), ".metadata");
  request.find_fault = [](const HttpReply& reply) {
    return reply.has_content() && is_web_page(reply.body) ? web_page_fault : "";
  };
  HttpReply reply = http_get(request, options_);
  if (has_listed_hash(MemorySource(reply.body), hash)) return std::move(reply.body);
  // Only the fields are read, and a blank line ends them.
  const bool fields_are_whole = hash.empty() && (has_text(reply.body, "\n\n") || has_text(reply.body, "\n\r\n"));
  if (!reply.end_is_certain && !fields_are_whole) {
    log_info("`{}.metadata` may be cut short, so the wheel is read instead", wheel.name);
    return std::nullopt;
  }
  if (!hash.empty()) fail("`{}.metadata` does not have the hash that the index lists, {}", wheel.name, hash.text());
  with_context(request.shown(), [&] { require_metadata_of(Metadata(reply.body), wheel.name); });
  return std::move(reply.body);
}

std::string PackageIndex::fetch_metadata(const ListedFile& wheel) const {
  if (wheel.metadata) {
    if (std::optional<std::string> text = fetch_separate_metadata(wheel, *wheel.metadata)) return std::move(*text);
  }
  const ScratchFolder scratch;
  const std::string path = join_path(scratch.path(), wheel.name);
  fetch(wheel, path);
  return read_wheel_metadata(path);
}

bool has_listed_hash(const ByteSource& bytes, const ListedHash& hash) {
  return !hash.empty() && to_hex(digest_of(bytes, hash.algorithm)) == hash.hex;
}

}  // namespace truewheel
