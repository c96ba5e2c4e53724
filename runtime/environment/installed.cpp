#include "runtime/environment/installed.h"

#include <algorithm>
#include <map>

#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/library_names.h"
#include "formats/python/site_packages.h"

namespace truewheel {
namespace {

/// Opening every file would take most of the time. Programs have no suffix, or are in `bin`.
bool may_be_binary(const std::string& path) {
  if (path.empty() || path.ends_with('/') || has_text(path, ".dist-info/")) return false;
  return is_named_as_library(path) || !has_text(base_name(path), ".") || base_name(folder_of(path)) == "bin";
}

bool is_editable(const Distribution& distribution) {
  return has_text(replace_all(own_text(distribution, "/direct_url.json").value_or(""), " ", ""), "\"editable\":true");
}

std::string recorded_from_site(const std::string& site, const std::string& absolute) {
  std::string as_spelt = relative_path(site, normal_path(absolute));
  if (!as_spelt.starts_with("../")) return as_spelt;
  const std::string folder = real_path(folder_of(absolute)).value_or(normal_path(folder_of(absolute)));
  return relative_path(real_path(site).value_or(site), join_path(folder, base_name(absolute)));
}

/// RECORD may give absolute paths. All that follows takes paths from site-packages.
void make_paths_relative(Installed& installed) {
  const auto is_absolute = [](const RecordRow& row) { return row.path.starts_with('/'); };
  if (std::ranges::none_of(installed.record, is_absolute)) return;
  const Distribution read = installed.distribution;
  std::vector<std::string> paths;
  for (RecordRow& row : installed.record) {
    if (is_absolute(row)) row.path = recorded_from_site(read.site, row.path);
    paths.push_back(row.path);
  }
  installed.distribution =
      Distribution(read.site, base_name(read.dist_info),
                   {[paths] { return paths; }, [read](const std::string& path) { return read.text(path); },
                    [read](const std::string& path) { return read.elf(path); }});
}

void read_record(Installed& installed) {
  const Distribution& distribution = installed.distribution;
  try {
    installed.record = parse_record(own_text(distribution, "/RECORD").value_or(""));
    make_paths_relative(installed);
    distribution.metadata();  // Its failure, too, should come here.
    const std::string installer = lowercase(trim(own_text(distribution, "/INSTALLER").value_or("")));
    const bool is_of_system = installer.empty() && distribution.site.starts_with("/usr/lib");
    installed.keeps_record =
        !is_of_system && !any_glob_matches({"conda*", "debian", "dpkg", "rpm", "apk", "spack", "nix"}, installer);
    if (installed.record.empty()) installed.unread = "has no RECORD to list its files";
    installed.is_editable = is_editable(distribution);
    if (installed.is_editable) installed.unread = "is an editable install, whose files are in its source tree";
  } catch (const Error& error) {
    installed.record.clear();
    installed.unread = fmt::format("cannot be read: {}", error.what());
  }
  if (installed.record.empty()) return;
  for (const RecordRow& row : installed.record) {
    if (may_be_binary(row.path)) installed.binaries.push_back({row});
  }
}

void read_binary(const Installed& installed, InstalledBinary& binary) {
  const std::string path = installed.path_of(binary.row.path);
  if (!is_file(path)) return;
  try {
    binary.size = 0;
    binary.size = File::open(path).size();
    binary.elf = installed.distribution.elf(binary.row.path);
  } catch (const Error& error) {
    binary.damage = replace_all(error.what(), path + ": ", "");
  }
}

void read_binaries(std::vector<Installed>& all) {
  std::vector<std::pair<const Installed*, InstalledBinary*>> work;
  for (Installed& installed : all) {
    for (InstalledBinary& binary : installed.binaries) work.emplace_back(&installed, &binary);
  }
  std::ranges::stable_sort(work, std::greater(),
                           [](const auto& each) { return parse_unsigned(each.second->row.size).value_or(0); });
  parallel_for(work.size(), [&](size_t i) { read_binary(*work[i].first, *work[i].second); });
  for (Installed& installed : all) {
    std::erase_if(installed.binaries,
                  [](const InstalledBinary& binary) { return !binary.elf && !is_named_as_library(binary.row.path); });
  }
}

/// setuptools' old form, which Debian still uses: `numpy-1.24.2.egg-info`, or with no version, or with `-py3.11`.
Installed egg_in(const std::string& site, const std::string& entry) {
  const std::vector<std::string> parts = split(entry.substr(0, entry.rfind('.')), '-');
  Installed egg{.unread = "is an `.egg-info` install, with no RECORD to list its files"};
  egg.distribution.name = normal_name(parts[0]);
  egg.distribution.version = parts.size() > 1 ? parts[1] : "(no version)";
  egg.distribution.site = site;
  return egg;
}

}  // namespace

std::optional<std::string> own_text(const Distribution& distribution, const std::string& slash_and_name) {
  return distribution.text(base_name(distribution.dist_info) + slash_and_name);
}

std::string Installed::path_of(const std::string& recorded) const {
  return join_path(distribution.site, recorded);
}

/// In site-packages, its files are taken to be in the folders that are named after it, if there are any.
bool Installed::may_hide(const std::string& library) const {
  if (unread.empty()) return false;
  if (is_editable || !distribution.site.ends_with("-packages")) return true;
  constexpr size_t most_entries = 100'000;
  std::vector<std::string> queue;
  for (const std::string& entry : list_folder(distribution.site)) {
    if (!entry.ends_with("-info") && normal_name(stem_of(entry)) == distribution.name) queue.push_back(path_of(entry));
  }
  for (size_t next = 0; next < queue.size(); ++next) {
    const std::string path = queue[next];
    if (stem_of(path) == stem_of(library) || next == most_entries) return true;
    for (const std::string& entry : list_folder(path)) queue.push_back(join_path(path, entry));
  }
  return queue.empty();
}

std::vector<Installed> read_installed(const std::vector<std::string>& sites) {
  std::vector<Installed> all;
  for (const std::string& site : sites) {
    for (const Distribution& distribution : installed_distributions({site})) {
      if (base_name(distribution.dist_info).starts_with('~')) continue;  // An uninstall by pip was cut short.
      const Installed* earlier = find_installed(all, distribution.name);
      if (earlier == nullptr || earlier->distribution.site == site) all.push_back({distribution});
    }
    for (const std::string& entry : list_folder(site, ".egg-info")) {
      Installed egg = egg_in(site, entry);
      if (find_installed(all, egg.distribution.name) == nullptr) all.push_back(std::move(egg));
    }
  }
  parallel_for(all.size(), [&](size_t i) {
    if (all[i].unread.empty()) read_record(all[i]);
  });
  // Of two records for one name in one folder, one is stale.
  std::map<std::string, size_t> counts;
  for (const Installed& installed : all) ++counts[installed.distribution.name];
  for (Installed& installed : all) installed.keeps_record &= counts[installed.distribution.name] == 1;
  read_binaries(all);
  return all;
}

const Installed* find_installed(const std::vector<Installed>& installed, const std::string& name) {
  const std::string normal = normal_name(name);
  const auto found =
      std::ranges::find_if(installed, [&](const Installed& each) { return each.distribution.name == normal; });
  return found == installed.end() ? nullptr : &*found;
}

}  // namespace truewheel
