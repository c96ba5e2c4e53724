#include "formats/python/site_packages.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/installed_path.h"
#include "formats/python/record.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

/// The files that one RECORD lists.
class RecordedFiles {
 public:
  RecordedFiles(std::string site, std::string dist_info, bool site_has_data_folders)
      : site_(std::move(site)), dist_info_(std::move(dist_info)), site_has_data_folders_(site_has_data_folders) {}

  std::vector<std::string> files() const {
    std::vector<std::string> paths;
    for (const RecordRow& row : rows()) paths.push_back(as_installed(from_site(row.path)));
    return paths;
  }

  std::string location(const std::string& path) {
    if (path.starts_with('/')) return path;
    if (!site_has_data_folders_ || path.starts_with(dist_info_)) return join_path(site_, path);
    const std::lock_guard lock(mutex_);
    if (!unmoved_) unmoved_ = unmoved_files();
    const auto found = unmoved_->find(path);
    return join_path(site_, found == unmoved_->end() ? path : found->second);
  }

 private:
  std::vector<RecordRow> rows() const {
    const std::string folder = join_path(site_, dist_info_);
    const std::string record = read_named_file_if_present(folder + "/RECORD").value_or("");
    return with_context(folder, [&] { return parse_record(record); });
  }

  /// An absolute path into the site, however either is spelled, becomes relative.
  std::string from_site(const std::string& recorded) const {
    if (!recorded.starts_with('/')) return recorded;
    const std::string path = normal_path(recorded);
    for (std::string folder = folder_of(path); folder != "/"; folder = folder_of(folder)) {
      if (same_file(folder, site_)) return path.substr(folder.size() + 1);
    }
    return recorded;
  }

  static std::string as_installed(const std::string& path) {
    return scheme_path(path).data_folder.empty() ? path : relative_to_site(installed_path(path));
  }

  /// The files that are still in a `.data` folder, by the paths that they would be installed at.
  std::map<std::string, std::string> unmoved_files() const {
    std::map<std::string, std::string> unmoved;
    for (const RecordRow& row : rows()) {
      const std::string path = from_site(row.path);
      const std::string installed = as_installed(path);
      if (installed != path && is_file(join_path(site_, path))) unmoved.emplace(installed, path);
    }
    return unmoved;
  }

  const std::string site_;
  const std::string dist_info_;
  const bool site_has_data_folders_;
  std::mutex mutex_;
  std::optional<std::map<std::string, std::string>> unmoved_;
};

std::shared_ptr<const ElfFile> elf_if_present(const std::string& path) {
  if (!is_file(path)) return nullptr;
  const File file = File::open(path);
  if (!read_elf_identity(file)) return nullptr;
  return std::make_shared<ElfFile>(with_context(path, [&] { return read_elf(file); }));
}

DistributionSource installed_source(const std::shared_ptr<RecordedFiles>& record) {
  return {.files = [record] { return record->files(); },
          .text = [record](const std::string& path) { return read_named_file_if_present(record->location(path)); },
          .elf = [record](const std::string& path) { return elf_if_present(record->location(path)); },
          .location = [record](const std::string& path) { return record->location(path); }};
}

bool supersedes(const Distribution& one, const Distribution& other) {
  if (one.name != other.name || one.site != other.site) return false;
  const std::optional<Version> version = parse_version(one.version);
  const std::optional<Version> other_version = parse_version(other.version);
  return version && (!other_version || compare_versions(*version, *other_version) > 0);
}

}  // namespace

std::vector<Distribution> installed_distributions(const std::vector<std::string>& sites) {
  std::vector<Distribution> found;
  for (const std::string& site : sites) {
    const std::vector<std::string> entries = list_named_folder(site);
    const bool has_data = std::ranges::any_of(entries, [](const auto& entry) { return entry.ends_with(".data"); });
    for (const std::string& entry : entries) {
      if (!glob_matches("*-*.dist-info", entry)) continue;
      Distribution added(site, entry, installed_source(std::make_shared<RecordedFiles>(site, entry, has_data)));
      const auto older = std::ranges::find_if(found, [&](const auto& other) { return supersedes(added, other); });
      found.insert(older, std::move(added));
    }
  }
  return found;
}

std::vector<Requirement> requirements_of(const Metadata& metadata) {
  std::vector<Requirement> requirements;
  for (const std::string& text : metadata.values("Requires-Dist")) {
    try {
      requirements.push_back(parse_requirement(text));
    } catch (const Error& error) {
      log_debug("{}", error.what());
    }
  }
  return requirements;
}

}  // namespace truewheel
