#include "formats/python/site_packages.h"

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "formats/python/record.h"

namespace truewheel {

Metadata Distribution::metadata() const {
  return Metadata(read_named_file_if_present(dist_info + "/METADATA").value_or(""));
}

std::vector<std::string> Distribution::files() const {
  const std::string text = read_named_file_if_present(dist_info + "/RECORD").value_or("");
  std::vector<std::string> paths;
  for (RecordRow& row : with_context(dist_info, [&] { return parse_record(text); })) {
    paths.push_back(std::move(row.path));
  }
  return paths;
}

std::vector<Distribution> installed_distributions(const std::vector<std::string>& sites) {
  constexpr std::string_view suffix = ".dist-info";
  std::vector<Distribution> found;
  for (const std::string& site : sites) {
    for (const std::string& entry : list_named_folder(site)) {
      if (!entry.ends_with(suffix)) continue;
      const std::string stem = entry.substr(0, entry.size() - suffix.size());
      const size_t dash = stem.rfind('-');
      if (dash == std::string::npos) continue;
      found.push_back({normal_name(stem.substr(0, dash)), stem.substr(dash + 1), site, join_path(site, entry)});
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
