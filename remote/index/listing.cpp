#include "remote/index/listing.h"

#include "base/json/json.h"
#include "base/log/log.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/http/url.h"
#include "remote/index/links.h"

namespace truewheel {
namespace {

Json json_of(const ListedFile& file) {
  Json entry{{"filename", file.name}, {"url", url_without_login(file.url)}, {"hashes", Json::object()}};
  if (!file.hash.empty()) entry["hashes"][file.hash.algorithm] = file.hash.hex;
  if (!file.requires_python.empty()) entry["requires-python"] = file.requires_python;
  entry["yanked"] = file.yanked && !file.yanked->empty() ? Json(*file.yanked) : Json(file.yanked.has_value());
  return entry;
}

}  // namespace

std::vector<ListedFile> find_asked(PackageIndex& index, const std::vector<std::string>& requirements,
                                   FileFilter filter) {
  std::vector<Requirement> parsed;
  for (const std::string& text : requirements) {
    parsed.push_back(parse_index_requirement(text));
    if (!parsed.back().extras.empty()) refuse("`{}`: only `index links` follows extras", text);
  }
  // Whoever asks for a tag wants wheels.
  filter.sources = filter.sources && filter.python_tags.empty() && filter.platforms.empty();
  return index.find_all(parsed, filter);
}

std::string file_list(const std::vector<ListedFile>& files, OutputFormat format) {
  Json entries = Json::array();
  std::string lines;
  for (const ListedFile& file : files) {
    entries.push_back(json_of(file));
    lines += fmt::format("{}\t{}{}\n", printable(file.name), file.link(), file.yanked ? "\tyanked" : "");
  }
  return format == OutputFormat::json ? json_text(entries) : lines;
}

void fetch_files(const PackageIndex& index, const std::vector<ListedFile>& files, const std::string& folder,
                 bool overwrite) {
  make_folders(folder);
  for (const ListedFile& file : files) {
    const std::string path = join_path(folder, file.name);
    if (is_file(path) && has_listed_hash(File::open(path), file.hash)) {
      log_info("`{}` is already here", file.name);
    } else {
      PendingFile pending(path);
      index.fetch(file, pending.path());
      if (is_file(path) && !overwrite && !same_bytes(File::open(path), File::open(pending.path()))) {
        fail("`{}` exists, and is not the file that the index has; `--overwrite` replaces it", path);
      }
      pending.commit();
    }
    print_data(path + "\n");
  }
}

}  // namespace truewheel
