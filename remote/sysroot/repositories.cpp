#include "remote/sysroot/repositories.h"

#include <algorithm>

#include "base/bytes/digest.h"
#include "base/log/log.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/http/download.h"
#include "remote/http/http.h"
#include "remote/http/reply_body.h"
#include "remote/http/url.h"
#include "remote/rpm/payload.h"

namespace truewheel {
namespace {

constexpr std::string_view index_location = "repodata/repomd.xml";
constexpr uint64_t max_index_size = 16 << 20;

/// People paste the address of `repomd.xml` or of its folder as often as the repository's own.
std::string top_of_repository(const std::string& given, const Architecture& architecture) {
  std::string address = replace_all(trim(given), "$basearch", architecture.name);
  if (address.starts_with("file://")) address = percent_decode(address.substr(7));
  if (address.empty() || (has_text(address, "://") && !is_http_url(address))) {
    refuse("a repository is a folder or an HTTP or HTTPS address, not `{}`", address.substr(0, address.find("//")));
  }
  for (const std::string_view tail : {"/", "/repomd.xml", "/repodata"}) {
    if (address.size() > tail.size() && address.ends_with(tail)) address.resize(address.size() - tail.size());
  }
  return address;
}

std::string locate(const std::string& repository, std::string_view location) {
  return join_path(repository, is_http_url(repository) ? percent_encode(location, "/+") : std::string(location));
}

std::string shown(const std::string& address) {
  return "`" + (is_http_url(address) ? shown_url(address) : address) + "`";
}

std::string fault_in_repomd(const HttpReply& reply) {
  if (!reply.has_content()) return "";
  if (is_web_page(reply.body)) return web_page_fault;
  const size_t last_end_tag = std::min(reply.body.rfind("</"), reply.body.size());
  const bool closed = has_text(reply.body.substr(last_end_tag), "repomd") && trim(reply.body).ends_with('>');
  return reply.end_is_certain || closed ? "" : "the reply is cut short";
}

RepositoryIndex read_index(const std::string& repository) {
  const std::string address = locate(repository, index_location);
  if (!is_http_url(address) && !is_file(address)) {
    fail("{} is not an RPM repository: it has no {}. `createrepo_c` makes one.", shown(repository), index_location);
  }
  const HttpRequest request{.url = address, .max_size = max_index_size, .find_fault = fault_in_repomd};
  std::string xml = is_http_url(address) ? http_get(request).body : read_file(address, max_index_size);
  return with_context(shown(address), [&] { return parse_repomd(std::move(xml)); });
}

void verify(const std::string& path, const RepositoryFile& file) {
  const std::string found = to_hex(digest_of(File::open(path), file.algorithm));
  if (found != file.checksum) {
    fail("its {} checksum is {}, not {}. The file is damaged, or has changed since it was listed.", file.algorithm,
         found, file.checksum);
  }
}

}  // namespace

Repositories::Repositories(const std::vector<std::string>& addresses, const Architecture& architecture)
    : architecture_(architecture) {
  for (const std::string& address : addresses) addresses_.push_back(top_of_repository(address, architecture));
}

const std::vector<RpmPackage>& Repositories::packages() {
  for (size_t repository = indexes_.size(); repository < count(); ++repository) {
    const RepositoryIndex index = read_index(addresses_[repository]);
    std::string xml = read_metadata(repository, index.primary);
    std::vector<RpmPackage> listed = with_context(shown(locate(addresses_[repository], index.primary.location)),
                                                  [&] { return parse_primary(std::move(xml), architecture_); });
    log_debug("{} has {} for {}", shown(addresses_[repository]), counted(listed.size(), "package", "packages"),
              architecture_.name);
    for (RpmPackage& package : listed) {
      package.repository = repository;
      packages_.push_back(std::move(package));
    }
    indexes_.push_back(index);
  }
  return packages_;
}

void Repositories::add_paths(const std::function<bool(const std::string&)>& wanted) {
  packages();
  for (size_t repository = 0; repository < count(); ++repository) {
    const std::optional<RepositoryFile>& filelists = indexes_[repository].filelists;
    if (!filelists) {
      log_warning("{} has no file lists, so few of its paths are known", shown(addresses_[repository]));
      continue;
    }
    std::string xml = read_metadata(repository, *filelists);
    const std::span<RpmPackage> own(std::ranges::equal_range(packages_, repository, {}, &RpmPackage::repository));
    with_context(shown(locate(addresses_[repository], filelists->location)),
                 [&] { add_listed_paths(std::move(xml), wanted, own); });
  }
}

void Repositories::with_file(size_t repository, const RepositoryFile& file, ScratchFolder& scratch,
                             const std::function<void(const std::string&)>& use) const {
  with_context(shown(addresses_.at(repository)), [&] { require_fetchable(file); });
  const std::string address = locate(addresses_[repository], file.location);
  const bool remote = is_http_url(address);
  const std::string path = remote ? scratch.new_path() : address;
  if (remote) http_download(address, path, {}, {.size = file.size, .has_checksum = true});
  with_context(shown(address), [&] {
    verify(path, file);
    use(path);
  });
  if (remote) remove_tree(path);
}

std::string Repositories::read_metadata(size_t repository, const RepositoryFile& file) const {
  ScratchFolder scratch;
  std::string text;
  with_file(repository, file, scratch, [&text](const std::string& path) { text = read_compressed_text(path); });
  return text;
}

}  // namespace truewheel
