#include "formats/python/site_packages.h"

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/record.h"

namespace truewheel {
namespace {

DistributionSource installed_source(const std::string& site, const std::string& dist_info) {
  const auto text = [site](const std::string& path) { return read_named_file_if_present(join_path(site, path)); };
  const auto files = [=] {
    const std::string record = text(dist_info + "/RECORD").value_or("");
    std::vector<std::string> paths;
    for (RecordRow& row : with_context(join_path(site, dist_info), [&] { return parse_record(record); })) {
      paths.push_back(std::move(row.path));
    }
    return paths;
  };
  const auto elf = [site](const std::string& path) -> std::shared_ptr<const ElfFile> {
    const std::string full_path = join_path(site, path);
    if (!is_file(full_path)) return nullptr;
    const File file = File::open(full_path);
    if (!read_elf_identity(file)) return nullptr;
    return std::make_shared<ElfFile>(with_context(full_path, [&] { return read_elf(file); }));
  };
  return {files, text, elf};
}

}  // namespace

std::vector<Distribution> installed_distributions(const std::vector<std::string>& sites) {
  std::vector<Distribution> found;
  for (const std::string& site : sites) {
    for (const std::string& entry : list_named_folder(site)) {
      if (glob_matches("*-*.dist-info", entry)) found.emplace_back(site, entry, installed_source(site, entry));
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
