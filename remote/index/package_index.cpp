#include "remote/index/package_index.h"

#include <set>

#include "base/bytes/digest.h"
#include "base/log/log.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/http/url.h"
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
      .compressed = true};
  const HttpReply reply = http_send(request, options_);
  return with_context(shown_url(request.url), [&] {
    if (reply.status == 404) fail("the index has no project `{}` (status 404)", project);
    if (reply.status == 401 || reply.status == 403) {
      fail("status {}: the index wants a login, or is a bucket that has no project `{}`", reply.status, project);
    }
    if (!reply.succeeded()) fail("status {}", reply.status);
    const bool json = has_text(lowercase(reply.header("content-type")), "json");
    return json ? parse_json_page(reply.body, reply.url) : parse_html_page(reply.body, reply.url);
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
  if (file.hash.empty()) log_warning("the index lists no hash for `{}`, so it cannot be checked", file.name);
  for (bool last_try = options_.retries == 0;; last_try = true) {
    http_download(with_login_of(url_, file.url), path, options_);
    std::string sha256 = to_hex(digest_of(File::open(path)));
    if (file.hash.empty()) return sha256;
    const std::string& algorithm = file.hash.algorithm;
    const std::string actual = algorithm == "sha256" ? sha256 : to_hex(digest_of(File::open(path), algorithm));
    if (actual == file.hash.hex || (accepts && accepts(sha256))) return sha256;
    if (last_try) {
      fail(
          "`{}` has the wrong hash: the index lists {}, but the download has {}={}\n"
          "Either the file is damaged, or it was replaced and the index's page has not been rebuilt.",
          file.name, file.hash.text(), algorithm, actual);
    }
    log_warning("`{}` does not have the hash that the index lists; trying again", file.name);
  }
}

std::string PackageIndex::fetch_metadata(const ListedFile& wheel) const {
  if (!wheel.metadata) {
    const ScratchFolder scratch;
    const std::string path = join_path(scratch.path(), wheel.name);
    fetch(wheel, path);
    return read_wheel_metadata(path);
  }
  std::string url = with_login_of(url_, wheel.url);
  url.insert(std::min(url.find('?'), url.size()), ".metadata");
  std::string text = http_get(url, options_).body;
  if (!wheel.metadata->empty() && !has_listed_hash(MemorySource(text), *wheel.metadata)) {
    fail("`{}.metadata` does not have the hash that the index lists, {}", wheel.name, wheel.metadata->text());
  }
  return text;
}

bool has_listed_hash(const ByteSource& bytes, const ListedHash& hash) {
  return !hash.empty() && to_hex(digest_of(bytes, hash.algorithm)) == hash.hex;
}

}  // namespace truewheel
