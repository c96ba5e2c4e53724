#include "remote/pages/layout.h"

#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/requirement.h"
#include "remote/http/url.h"
#include "remote/index/selection.h"

namespace truewheel {

std::string IndexLayout::url_of(const std::string& key) const {
  return bucket_url + percent_encode(key, "/");
}

std::string IndexLayout::link_to(const std::string& key, const std::string& project) const {
  // Amazon S3 reads a bare `+` in a path as a space.
  return percent_encode(relative_path(pages_prefix + project, key), "/");
}

std::optional<std::string> IndexLayout::project_of_key(const std::string& key) const {
  if (!key.starts_with(files_prefix)) return std::nullopt;
  const std::string path = key.substr(files_prefix.size());
  if (!is_plain_relative_path(path)) return std::nullopt;
  std::optional<std::string> project = project_of_file(base_name(path));
  const std::string folder = folder_of(path);
  return folder.empty() || project == normal_name(folder) ? project : std::nullopt;
}

LinkTarget target_of_link(const IndexLayout& layout, const std::string& project, const ListedFile& link) {
  const UrlParts bucket = parse_url(layout.bucket_url);
  const UrlParts parts = parse_url(link.url);
  LinkTarget target{.on_another_host = lowercase(parts.host) != lowercase(bucket.host)};
  for (const std::string& top : {bucket.path, std::string("/")}) {
    if (!parts.path.starts_with(top)) continue;
    std::string key = percent_decode(parts.path.substr(top.size()));
    if (!target.key && layout.project_of_key(key) == project) target.key = std::move(key);
  }
  return target;
}

}  // namespace truewheel
