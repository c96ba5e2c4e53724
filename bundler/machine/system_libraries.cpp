#include "bundler/machine/system_libraries.h"

#include <set>

#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/path_tokens.h"

namespace truewheel {
namespace {

/// The folders in ld.so.conf and its includes. They are what ldconfig puts in ld.so.cache.
void read_ld_so_conf(const Sysroot& sysroot, const std::string& path, std::set<std::string>& seen,
                     std::vector<std::string>& folders) {
  if (!seen.insert(path).second) return;
  const std::string text = sysroot.text_inside(path);
  for (const std::string_view raw_line : split_lines(text)) {
    const std::string_view line = trim(raw_line.substr(0, raw_line.find('#')));
    if (line.starts_with('/')) add_unique(folders, normal_path(line));
    const std::vector<std::string> words = split_list(line, " \t");
    for (size_t i = 1; i < words.size() && words[0] == "include"; ++i) {
      const std::string pattern = normal_path(words[i].starts_with('/') ? words[i] : folder_of(path) + "/" + words[i]);
      for (const std::string& name : list_folder(sysroot.resolve_inside(folder_of(pattern)))) {
        if (!glob_matches(base_name(pattern), name)) continue;
        read_ld_so_conf(sysroot, join_path(folder_of(pattern), name), seen, folders);
      }
    }
  }
}

/// The folders that distributions compile into glibc's loader.
std::vector<std::string> glibc_built_in_folders(const Architecture& architecture) {
  const std::string multiarch(architecture.multiarch);
  return {"/lib/" + multiarch, "/usr/lib/" + multiarch, "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
}

std::vector<std::string> musl_folders(const Sysroot& sysroot, const Architecture& architecture) {
  const std::string path_file = fmt::format("/etc/ld-musl-{}.path", architecture.musl_name);
  if (!sysroot.resolve(sysroot.folder() + path_file)) return {"/lib", "/usr/local/lib", "/usr/lib"};
  return split_list(sysroot.text_inside(path_file), ":\n");
}

/// Nothing when the loader has none that it can use.
std::optional<LdCache> read_ld_cache(const Sysroot& sysroot, const Architecture& architecture) {
  try {
    return parse_ld_cache(sysroot.text_inside("/etc/ld.so.cache"), architecture.big_endian);
  } catch (const Error& error) {
    log_debug("{}", error.what());
    return std::nullopt;
  }
}

}  // namespace

SystemLibraries::SystemLibraries(const Architecture& architecture, Libc libc, const SystemOptions& options)
    : architecture_(architecture), libc_(libc), sysroot_(options.sysroot), exact_(options.exact) {
  const std::string multiarch = fmt::format("lib/{}", architecture.multiarch);
  const bool debian = sysroot_.resolve(sysroot_.folder() + "/usr/" + multiarch).has_value();
  lib_token_ = debian ? multiarch : (architecture.is_64 ? "lib64" : "lib");

  if (options.reads_auditwheel_path) {
    add_listed(environment_variable("AUDITWHEEL_LD_LIBRARY_PATH").value_or(""), ":;", environment_folders_);
  }
  if (options.ldpaths) {
    add_listed(*options.ldpaths, ":;", configured_folders_);
    return;
  }
  add_listed(environment_variable("LD_LIBRARY_PATH").value_or(""), libc == Libc::musl ? ":\n" : ":;",
             environment_folders_);
  if (libc == Libc::glibc) {
    std::set<std::string> seen;
    read_ld_so_conf(sysroot_, "/etc/ld.so.conf", seen, configured_folders_);
    cache_ = read_ld_cache(sysroot_, architecture);
  }
  built_in_folders_ = libc == Libc::musl ? musl_folders(sysroot_, architecture) : glibc_built_in_folders(architecture);
  for (std::vector<std::string>* folders : {&configured_folders_, &built_in_folders_}) {
    for (std::string& folder : *folders) folder.insert(0, sysroot_.folder());
  }
}

void SystemLibraries::add_listed(const std::string& list, std::string_view separators,
                                 std::vector<std::string>& folders) const {
  for (const std::string& entry : split_list(list, separators)) {
    const std::string path = absolute_path(expand_tokens(portable_spelling(entry, libc_)));
    for (const std::string& folder : sysroot_.candidates_for(path)) add_unique(folders, folder);
  }
}

std::vector<std::string> SystemLibraries::system_folders(const std::string& name, bool skips_built_in) const {
  std::vector<std::string> folders;
  if (cache_) {
    const auto [first, last] = cache_->equal_range(name);
    for (auto entry = first; entry != last; ++entry) add_unique(folders, sysroot_.folder() + folder_of(entry->second));
  }
  if (!cache_ || !exact_) {
    for (const std::string& folder : configured_folders_) add_unique(folders, folder);
  }
  for (const std::string& folder : built_in_folders_) add_unique(folders, folder);
  if (!skips_built_in) return folders;
  std::erase_if(folders, [&](const std::string& folder) {
    return std::ranges::any_of(built_in_folders_,
                               [&](const std::string& built_in) { return (folder + "/").starts_with(built_in + "/"); });
  });
  return folders;
}

bool SystemLibraries::is_built_in(const std::string& host_folder) const {
  return contains(built_in_folders_, normal_path(host_folder));
}

bool SystemLibraries::has_built_in(const std::string& name) {
  return std::ranges::any_of(
      built_in_folders_, [&](const std::string& folder) { return probe(join_path(folder, name)).library != nullptr; });
}

std::string SystemLibraries::expand_tokens(const std::string& entry) const {
  if (libc_ == Libc::musl) return entry;
  return replace_token(replace_token(entry, "LIB", lib_token_), "PLATFORM", architecture_.platform);
}

std::vector<std::string> SystemLibraries::search_folders(const std::vector<std::string>& given) const {
  std::vector<std::string> folders;
  for (const std::string& path : given) {
    for (const std::string& folder : sysroot_.candidates_for(absolute_path(path))) add_unique(folders, folder);
  }
  std::ranges::stable_partition(folders, [&](const std::string& folder) { return sysroot_.holds(folder); });
  return folders;
}

Probe SystemLibraries::probe(const std::string& host_path) {
  const Probe& found = read_candidate(host_path);
  const auto reason = found.library == nullptr ? passed_over_.end() : passed_over_.find(found.library->path);
  return reason == passed_over_.end() ? found : Probe{.rejection = reason->second};
}

const Probe& SystemLibraries::read_candidate(const std::string& host_path) {
  const auto [cached, first_time] = probes_.try_emplace(host_path);
  Probe& result = cached->second;
  if (!first_time) return result;
  try {
    const std::optional<std::string> path = sysroot_.resolve(host_path);
    if (!path) return result;
    result.stops_loader = true;
    std::unique_ptr<SystemLibrary>& library = libraries_[*path];
    if (!library) library = std::make_unique<SystemLibrary>(SystemLibrary{*path, read_elf(File::open(*path))});
    const ElfFile& elf = library->elf;
    if (architecture_of(elf.identity) != &architecture_) {
      result.stops_loader = libc_ == Libc::musl;
      fail("built for {}, not {}", architecture_label(elf.identity), architecture_.name);
    }
    if (!elf.is_library()) fail("not a shared library");
    if (elf.libc().value_or(libc_) != libc_) fail("built for {}", libc_name(*elf.libc()));
    result.library = library.get();
  } catch (const Error& error) {
    result.rejection = error.what();
  }
  return result;
}

const std::vector<std::string>& SystemLibraries::names_in(const std::string& host_folder) {
  const auto [listing, is_new] = listings_.try_emplace(host_folder);
  if (is_new) listing->second = list_folder(sysroot_.resolve(host_folder).value_or(""));
  return listing->second;
}

SystemLibraries::Lookup SystemLibraries::find(const std::string& name, const std::vector<std::string>& first_folders) {
  const bool is_path = has_text(name, "/");
  std::vector<std::string> folders = search_folders(is_path ? std::vector{folder_of(name)} : first_folders);
  if (!is_path) {
    for (const std::string& folder : environment_folders_) add_unique(folders, folder);
    for (const std::string& folder : system_folders(name)) add_unique(folders, folder);
  }
  Lookup lookup;
  for (const std::string& folder : folders) {
    const std::string path = join_path(folder, base_name(name));
    const Probe found = probe(path);
    if (found.library != nullptr) return {found.library, path, lookup.searched};
    lookup.searched.push_back(found.rejection.empty() ? folder
                                                      : fmt::format("{} (skipped: {})", path, found.rejection));
  }
  return lookup;
}

}  // namespace truewheel
