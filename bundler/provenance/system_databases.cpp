// dpkg and apk, and what the package managers of operating systems share.

#include <algorithm>

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/provenance/databases.h"
#include "bundler/provenance/dpkg_status.h"

namespace truewheel {
namespace {

/// A variable of os-release(5), without its quotes.
std::string release_value(std::string_view release, const std::string& name) {
  for (const std::string_view line : split_lines(release)) {
    if (line.starts_with(name + "=")) return join(split_list(line.substr(name.size() + 1), "\"'"), "");
  }
  return "";
}

/// Debian's copyright files point to shared copies of the long licences.
std::vector<std::string> debian_licence_files(const Sysroot& root, const std::string& name) {
  constexpr std::string_view shared = "/usr/share/common-licenses/";
  const std::string copyright = root.resolve_inside("/usr/share/doc/" + name + "/copyright");
  if (!is_file(copyright)) return {};
  std::vector<std::string> files{copyright};
  const std::string text = read_file(copyright);
  for (size_t at = text.find(shared); at != std::string::npos; at = text.find(shared, at + 1)) {
    std::string path = text.substr(at, text.find_first_of(" \t\r\n'\"`,;)>", at) - at);
    while (path.ends_with('.')) path.pop_back();
    if (const std::string file = root.resolve_inside(path); is_file(file)) add_unique(files, file);
  }
  return files;
}

/// `list` is "name" or "name:architecture".
Package debian_package(const Sysroot& root, const std::vector<DpkgEntry>& status, const std::string& list) {
  const std::vector<std::string> parts = split(list, ':');
  Package package{.name = parts[0], .licence_files = debian_licence_files(root, parts[0])};
  std::string architecture;
  std::string source;
  for (const DpkgEntry& entry : status) {
    if (entry.name != package.name || (parts.size() > 1 && entry.architecture != parts[1])) continue;
    package.version = entry.version;
    architecture = entry.architecture;
    source = entry.source;
  }
  // One copyright file covers a whole source package, so any of its packages can lend it.
  for (const DpkgEntry& entry : status) {
    if (!package.licence_files.empty()) break;
    if (entry.source == source) package.licence_files = debian_licence_files(root, entry.name);
  }
  package.purl = system_package_url(root, "deb", package, {{"arch", architecture}});
  return package;
}

/// The names that the file lists may have of the packages that begin as one of the files does.
std::set<std::string> likely_dpkg_lists(const ListedPaths& wanted, const std::vector<DpkgEntry>& status) {
  constexpr size_t stem_size = 6;
  std::set<std::string> stems;
  for (const auto& [path, file] : wanted) stems.insert(lowercase(base_name(path)).substr(0, stem_size));
  std::set<std::string> lists;
  for (const DpkgEntry& entry : status) {
    if (!stems.contains(entry.name.substr(0, stem_size))) continue;
    lists.insert({entry.name + ".list", entry.name + ":" + entry.architecture + ".list"});
  }
  return lists;
}

}  // namespace

/// Packages list `/lib/x` where that is now a link to `/usr/lib/x`.
ListedPaths listed_paths(const OwnerSearch& search, const Sysroot& root) {
  ListedPaths paths;
  for (const std::string& file : search.unowned) {
    const std::string path = root.holds(file) ? file.substr(root.folder().size()) : "";
    if (!any_glob_matches({"/usr/*", "/lib*", "/opt/*", "/bin/*", "/sbin/*", "/etc/*"}, path)) continue;
    paths.emplace(path, file);
    if (path.starts_with("/usr/") && root.resolve(root.folder() + path.substr(4)) == file) {
      paths.emplace(path.substr(4), file);
    }
  }
  return paths;
}

std::string system_package_url(const Sysroot& root, const std::string& type, const Package& package,
                               std::map<std::string, std::string> qualifiers, const std::string& vendor) {
  std::string release = root.text_inside("/etc/os-release");
  if (release.empty()) release = root.text_inside("/usr/lib/os-release");
  const std::string system = release_value(release, "ID");
  const std::string version = release_value(release, "VERSION_ID");
  qualifiers["distro"] = system.empty() || version.empty() ? system : system + "-" + version;
  const std::string& maker = system.empty() ? vendor : system;
  return package_url(maker.empty() ? type : type + "/" + maker, package.name, package.version, qualifiers);
}

void find_dpkg_owners(OwnerSearch& search, const Sysroot& root) {
  ListedPaths wanted = listed_paths(search, root);
  const std::string folder = wanted.empty() ? "" : root.resolve_inside("/var/lib/dpkg/info");
  if (folder.empty()) return;
  const std::vector<DpkgEntry> status = read_dpkg_status(root.resolve_inside("/var/lib/dpkg/status"));
  const auto search_list = [&](const std::string& name) {
    if (wanted.empty()) return;
    const std::string text = read_file_if_present(join_path(folder, name)).value_or("");
    std::optional<Package> package;
    for (const std::string_view line : split_lines(text)) {
      const auto found = wanted.find(line);
      if (found == wanted.end()) continue;
      if (!package) package = debian_package(root, status, name.substr(0, name.rfind('.')));
      search.claim(found->second, *package);
    }
    if (package) std::erase_if(wanted, [&](const auto& entry) { return !search.unowned.contains(entry.second); });
  };
  // A library's package is nearly always named after it, so the folder, with thousands of names, is seldom listed.
  const std::set<std::string> likely = likely_dpkg_lists(wanted, status);
  std::ranges::for_each(likely, search_list);
  if (wanted.empty()) return;
  for (const std::string& name : list_folder(folder, ".list")) {
    if (!likely.contains(name)) search_list(name);
  }
}

void find_apk_owners(OwnerSearch& search, const Sysroot& root) {
  const ListedPaths wanted = listed_paths(search, root);
  const std::string database = wanted.empty() ? "" : root.text_inside("/lib/apk/db/installed");
  Package package;
  std::string architecture;
  std::string origin;
  std::string folder;
  for (const std::string_view line : split_lines(database)) {
    const std::string value(line.substr(std::min<size_t>(line.size(), 2)));
    if (line.starts_with("P:")) package = {.name = value};
    if (line.starts_with("V:")) package.version = value;
    if (line.starts_with("A:") || line.empty()) architecture = value;
    if (line.starts_with("o:") || line.empty()) origin = value;
    if (line.starts_with("L:")) package.licence = value;
    if (line.starts_with("F:")) folder = "/" + value;
    const auto found = line.starts_with("R:") ? wanted.find(join_path(folder, value)) : wanted.end();
    if (found == wanted.end()) continue;
    package.purl = system_package_url(root, "apk", package, {{"arch", architecture}});
    for (const std::string& name : {package.name, origin}) {
      if (name.empty() || !package.licence_files.empty()) continue;
      package.licence_files = licence_files_in(root.resolve_inside("/usr/share/licenses/" + name));
    }
    search.claim(found->second, package);
  }
}

}  // namespace truewheel
