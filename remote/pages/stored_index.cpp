#include "remote/pages/stored_index.h"

#include <utility>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

/// By key: every object, with the one that is named as its metadata.
std::map<std::string, StoredFile> with_metadata_files(const ObjectList& list) {
  std::map<std::string, StoredFile> files;
  for (const ObjectEntry& object : list.objects) files[object.key] = {object};
  for (auto& [key, file] : files) {
    const auto metadata = files.find(key + ".metadata");
    if (metadata != files.end() && key.ends_with(".whl")) file.metadata = metadata->second.object;
  }
  return files;
}

std::string name_of_listed_folder(const std::string& key) {
  return base_name(std::string_view(key).substr(0, key.size() - 1));
}

}  // namespace

StoredIndex::StoredIndex(const Store& store, PageOptions given)
    : bucket(locate_bucket(store)),
      layout{bucket.top.url(), bucket.prefix, prefix_of_folder(bucket, given.folder, "--pages-folder")},
      options(std::move(given)) {}

std::string written_line(const StoredIndex& index, const std::string& key, bool replaces) {
  const char* done = replaces ? "replaced" : "uploaded";
  const char* planned = replaces ? "would replace" : "would upload";
  return fmt::format("{} {}\n", index.options.dry_run ? planned : done, index.layout.url_of(key));
}

std::map<std::string, SurveyedProject> survey_index(const StoredIndex& index, const std::set<std::string>& projects) {
  const IndexLayout& layout = index.layout;
  const auto is_wanted = [&](const std::string& name) {
    return is_valid_name(name) && (projects.empty() || projects.contains(normal_name(name)));
  };
  std::vector<ObjectList> lists{list_objects(index.bucket, layout.files_prefix)};
  std::vector<std::string> folders = lists.front().folders;
  std::erase_if(folders, [&](const std::string& key) { return !is_wanted(name_of_listed_folder(key)); });
  lists.resize(1 + folders.size());
  parallel_for(folders.size(), [&](size_t i) { lists[i + 1] = list_objects(index.bucket, folders[i]); });

  std::map<std::string, SurveyedProject> found;
  for (const ObjectList& list : lists) {
    for (const auto& [key, file] : with_metadata_files(list)) {
      const std::optional<std::string> project = layout.project_of_key(key);
      if (!project || !is_wanted(*project)) continue;
      const ObjectEntry& first = found[*project].files.try_emplace(base_name(key), file).first->second.object;
      if (first.etag != file.object.etag) {
        log_warning("store {}: `{}` is not listed, as `{}` has the same name", index.store().name, key, first.key);
      }
    }
  }
  if (layout.pages_prefix != layout.files_prefix) folders = list_objects(index.bucket, layout.pages_prefix).folders;
  for (const std::string& key : folders) {
    const std::string name = name_of_listed_folder(key);
    if (!is_wanted(name)) continue;
    SurveyedProject& project = found[normal_name(name)];
    if (name != normal_name(name)) project.other_spellings.push_back(name);
  }
  return found;
}

std::optional<StoredFile> look_up_file(const StoredIndex& index, const std::string& key) {
  const auto file = with_metadata_files(list_objects(index.bucket, key)).extract(key);
  return file ? std::optional(file.mapped()) : std::nullopt;
}

}  // namespace truewheel
