#include "remote/sysroot/repositories.h"

#include <algorithm>
#include <utility>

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

std::string without_file_scheme(const std::string& address) {
  constexpr std::string_view scheme = "file://";
  return address.starts_with(scheme) ? percent_decode(address.substr(scheme.size())) : address;
}

/// People paste the address of `repomd.xml` or of its folder as often as the repository's own.
std::string top_of_repository(const std::string& given, const Architecture& architecture) {
  std::string address = without_file_scheme(replace_all(trim(given), "$basearch", architecture.name));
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

/// Nothing if it is absent and `may_be_absent`.
std::optional<RepositoryIndex> read_index(const std::string& repository, bool may_be_absent) {
  const std::string address = locate(repository, index_location);
  std::string xml;
  if (is_http_url(address)) {
    const HttpRequest request{.url = address, .max_size = max_index_size, .find_fault = fault_in_repomd};
    HttpReply reply = http_send(request);
    if (may_be_absent && (reply.status == 403 || reply.status == 404)) return std::nullopt;
    require_content(request, reply);
    xml = std::move(reply.body);
  } else if (is_file(address)) {
    xml = read_file(address, max_index_size);
  } else if (may_be_absent) {
    return std::nullopt;
  } else {
    fail("{} is not an RPM repository: it has no {}. `createrepo_c` makes one.", shown(repository), index_location);
  }
  return with_context(shown(address), [&] { return parse_repomd(std::move(xml)); });
}

/// One spelling for an address or folder, with a final `/`.
std::string comparable_address(const std::string& given) {
  std::string address = without_file_scheme(given);
  if (is_http_url(address)) {
    address = percent_decode(url_without_login(address));
  } else if (!has_text(address, "://")) {
    address = normal_path(absolute_path(address));
  }
  return address.ends_with('/') ? address : address + "/";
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

PackagePool& Repositories::pool() {
  if (!pool_) pool_.emplace();
  for (size_t repository = indexes_.size(); repository < count(); ++repository) {
    const std::optional<RepositoryIndex> index = read_index(addresses_[repository], is_named_as_base(repository));
    const size_t earlier = pool_->packages().size();
    if (index) {
      read_metadata(repository, index->primary,
                    [&](std::string xml) { read_primary(std::move(xml), architecture_, repository, *pool_); });
    }
    log_debug("{} has {} for {}", shown(addresses_[repository]),
              counted(pool_->packages().size() - earlier, "package", "packages"), architecture_.name);
    indexes_.push_back(index);
  }
  return *pool_;
}

void Repositories::add_paths(const std::function<bool(const std::string&)>& wanted) {
  RpmPackages all;
  for (const RpmPackage& package : pool().packages()) all.push_back(&package);
  for (size_t repository = 0; repository < count(); ++repository) {
    if (indexes_[repository] && !indexes_[repository]->filelists) {
      log_warning("{} has no file lists, so few of its paths are known", shown(addresses_[repository]));
    }
  }
  list_paths(all, [&](const RpmPackage& package, const std::string& path, bool /*is_folder*/) {
    if (wanted(path)) pool_->provide(package, pool_->capability(path));
  });
}

void Repositories::list_paths(const RpmPackages& packages, const ListedPathVisitor& visit) const {
  for (size_t repository = 0; repository < indexes_.size(); ++repository) {
    RpmPackages own = packages;
    std::erase_if(own, [repository](const RpmPackage* package) { return package->repository != repository; });
    if (own.empty() || !indexes_[repository]->filelists) continue;
    read_metadata(repository, *indexes_[repository]->filelists,
                  [&](std::string xml) { read_filelists(std::move(xml), own, visit); });
  }
}

void Repositories::follow_base(size_t& repository, RepositoryFile& file) const {
  if (file.base.empty()) return;
  if (!file.base.starts_with('/') && !has_text(file.base, ":/")) {
    file.location = normal_path(join_path(std::exchange(file.base, ""), file.location));
    return;
  }
  const std::string whole = comparable_address(file.base) + file.location;
  size_t longest = 0;
  for (size_t other = 0; other < count(); ++other) {
    const std::string top = comparable_address(addresses_[other]);
    if (!whole.starts_with(top) || top.size() <= longest) continue;
    longest = top.size();
    repository = other;
    file.location = whole.substr(longest);
    file.base.clear();
  }
}

bool Repositories::is_named_as_base(size_t repository) const {
  return std::ranges::any_of(pool_->packages(), [&](const RpmPackage& package) {
    if (package.file.base.empty()) return false;
    size_t holder = package.repository;
    RepositoryFile file = package.file;
    follow_base(holder, file);
    return holder == repository;
  });
}

void Repositories::with_file(size_t repository, const RepositoryFile& file, ScratchFolder& scratch,
                             const std::function<void(const std::string&)>& use) const {
  with_context(shown(addresses_.at(repository)), [&] { require_fetchable(file); });
  const std::string address = locate(addresses_[repository], file.location);
  const bool remote = is_http_url(address);
  const std::string path = remote ? scratch.new_path() : address;
  try {
    if (remote) http_download(address, path, {}, {.size = file.size, .has_checksum = true});
    with_context(shown(address), [&] { verify(path, file); });
  } catch (const Error& error) {
    if (file.base.empty()) throw;
    fail(
        "{}\nThe repository says that this file is kept under {}. To fetch it from there, add that as a last `--repo`.",
        error.what(), shown(file.base));
  }
  with_context(shown(address), [&] { use(path); });
  if (remote) remove_tree(path);
}

void Repositories::read_metadata(size_t repository, RepositoryFile file,
                                 const std::function<void(std::string)>& parse) const {
  follow_base(repository, file);
  ScratchFolder scratch;
  with_file(repository, file, scratch, [&parse](const std::string& path) { parse(read_compressed_text(path)); });
}

}  // namespace truewheel
