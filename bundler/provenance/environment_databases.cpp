// Package managers whose records lie in a folder above the files they install.
#include "base/json/json.h"
#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/provenance/databases.h"
#include "formats/python/site_packages.h"

namespace truewheel {
namespace {

Package python_package(const Distribution& distribution) {
  const Metadata& metadata = distribution.metadata();
  Package package{distribution.name, distribution.version, package_url("pypi", distribution.name, distribution.version),
                  metadata.value("License-Expression").value_or(""),
                  licence_files_in(distribution.dist_info + "/licenses")};
  for (const std::string& name : list_folder(distribution.dist_info)) {
    const std::string path = join_path(distribution.dist_info, name);
    if (is_file(path) && any_glob_matches({"licen[cs]e*", "copying*", "notice*"}, lowercase(name))) {
      package.licence_files.push_back(path);
    }
  }
  return package;
}

void read_conda_record(const std::string& prefix, const std::string& path, OwnerSearch& search) {
  const std::string text = read_file_if_present(path).value_or("");
  const auto mentioned = [&](const std::string& file) { return has_text(text, base_name(file) + '"'); };
  if (std::ranges::none_of(search.unowned, mentioned)) return;
  try {
    const Json record = parse_json(text);
    Package package{.name = record.at("name"), .version = record.at("version"), .licence = record.value("license", "")};
    package.purl = package_url("conda", package.name, package.version,
                               {{"build", record.value("build", "")}, {"subdir", record.value("subdir", "")}});
    // conda leaves licence texts in its package cache.
    const std::string unpacked =
        record.value("extracted_package_dir", record.value("link", Json::object()).value("source", ""));
    if (!unpacked.empty()) package.licence_files = licence_files_in(unpacked + "/info/licenses");
    for (const Json& file : record.at("files")) search.claim(join_path(prefix, file.get<std::string>()), package);
  } catch (const std::exception& error) {
    log_warning("cannot read conda's record `{}`: {}", path, error.what());
  }
}

}  // namespace

std::set<std::string> folders_above(const std::set<std::string>& files) {
  std::set<std::string> folders;
  for (const std::string& file : files) {
    std::string folder = folder_of(file);
    while (folder.size() > 1 && folders.insert(folder).second) folder = folder_of(folder);
  }
  return folders;
}

std::vector<std::string> licence_files_in(const std::string& folder) {
  std::vector<std::string> files;
  for (const std::string& name : list_folder(folder)) {
    const std::string path = join_path(folder, name);
    if (is_file(path)) files.push_back(path);
    if (!read_link(path)) std::ranges::copy(licence_files_in(path), std::back_inserter(files));
  }
  return files;
}

void find_python_owners(OwnerSearch& search) {
  for (const std::string& folder : folders_above(search.unowned)) {
    if (folder.starts_with("/usr/lib") && !folder.ends_with("-packages")) continue;        // Large, and never a site.
    if (list_folder(folder, ".dist-info").empty() || !is_folder(folder + "/.")) continue;  // Or it cannot be read.
    for (const Distribution& distribution : installed_distributions({folder})) {
      try {
        for (const std::string& file : distribution.files()) {
          const std::string path = distribution.location(file);
          if (search.unowned.contains(path)) search.claim(path, python_package(distribution));
        }
      } catch (const Error& error) {
        log_debug("{}", error.what());  // Nobody named this site. A file that is left without a licence gets a warning.
      }
    }
  }
}

void find_conda_owners(OwnerSearch& search) {
  for (const std::string& prefix : folders_above(search.unowned)) {
    for (const std::string& name : list_folder(prefix + "/conda-meta", ".json")) {
      read_conda_record(prefix, prefix + "/conda-meta/" + name, search);
    }
  }
}

}  // namespace truewheel
