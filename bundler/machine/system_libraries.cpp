#include "bundler/machine/system_libraries.h"

#include <set>

#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

std::string read_target_text(const Sysroot& sysroot, const std::string& path) {
  const auto resolved = sysroot.resolve(sysroot.folder() + path);
  return read_file_if_present(resolved.value_or("")).value_or("");
}

/// The folders in ld.so.conf and its includes. They are what ldconfig puts in ld.so.cache, which a sysroot lacks.
void read_ld_so_conf(const Sysroot& sysroot, const std::string& path, std::set<std::string>& seen,
                     std::vector<std::string>& folders) {
  if (!seen.insert(path).second) return;
  const std::string text = read_target_text(sysroot, path);
  for (const std::string_view raw_line : split_lines(text)) {
    const std::string_view line = trim(raw_line.substr(0, raw_line.find('#')));
    if (line.starts_with('/')) add_unique(folders, normal_path(line));
    const std::vector<std::string> words = split_list(line, " \t");
    for (size_t i = 1; i < words.size() && words[0] == "include"; ++i) {
      const std::string pattern = normal_path(words[i].starts_with('/') ? words[i] : folder_of(path) + "/" + words[i]);
      for (const std::string& name : list_folder(sysroot.resolve(sysroot.folder() + folder_of(pattern)).value_or(""))) {
        if (!glob_matches(base_name(pattern), name)) continue;
        read_ld_so_conf(sysroot, join_path(folder_of(pattern), name), seen, folders);
      }
    }
  }
}

std::vector<std::string> glibc_folders(const Sysroot& sysroot, const Architecture& architecture) {
  std::vector<std::string> folders;
  std::set<std::string> seen;
  read_ld_so_conf(sysroot, "/etc/ld.so.conf", seen, folders);
  const std::string multiarch(architecture.multiarch);
  for (const std::string& folder : std::initializer_list<std::string>{"/lib/" + multiarch, "/usr/lib/" + multiarch,
                                                                      "/lib64", "/usr/lib64", "/lib", "/usr/lib"}) {
    add_unique(folders, folder);
  }
  return folders;
}

std::vector<std::string> musl_folders(const Sysroot& sysroot, const Architecture& architecture) {
  const std::string listed = read_target_text(sysroot, fmt::format("/etc/ld-musl-{}.path", architecture.musl_name));
  return split_list(listed.empty() ? "/lib:/usr/local/lib:/usr/lib" : listed, ":\n");
}

}  // namespace

SystemLibraries::SystemLibraries(const Architecture& architecture, Libc libc, const SystemOptions& options)
    : architecture_(architecture), libc_(libc), sysroot_(options.sysroot) {
  const std::string multiarch = fmt::format("lib/{}", architecture.multiarch);
  const bool debian = sysroot_.resolve(sysroot_.folder() + "/usr/" + multiarch).has_value();
  lib_token_ = debian ? multiarch : (architecture.is_64 ? "lib64" : "lib");
  const auto add_listed = [&](const std::string& list, std::vector<std::string>& folders) {
    for (const std::string& entry : split_list(list, ":;")) {
      for (const std::string& folder : sysroot_.candidates_for(absolute_path(expand_tokens(entry)))) {
        add_unique(folders, folder);
      }
    }
  };
  add_listed(environment_variable("AUDITWHEEL_LD_LIBRARY_PATH").value_or(""), environment_folders_);
  if (options.ldpaths) {
    add_listed(*options.ldpaths, default_folders_);
  } else {
    add_listed(environment_variable("LD_LIBRARY_PATH").value_or(""), environment_folders_);
    for (const std::string& folder :
         libc == Libc::musl ? musl_folders(sysroot_, architecture) : glibc_folders(sysroot_, architecture)) {
      default_folders_.push_back(sysroot_.folder() + folder);
    }
  }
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
  const auto [cached, first_time] = probes_.try_emplace(host_path);
  Probe& result = cached->second;
  if (!first_time) return result;
  try {
    const std::optional<std::string> path = sysroot_.resolve(host_path);
    if (!path) return result;
    std::unique_ptr<SystemLibrary>& library = libraries_[*path];
    if (!library) library = std::make_unique<SystemLibrary>(SystemLibrary{*path, read_elf(File::open(*path))});
    const ElfFile& elf = library->elf;
    if (architecture_of(elf.identity) != &architecture_) {
      fail("built for {}, not {}", architecture_label(elf.identity), architecture_.name);
    }
    if (!elf.is_library()) fail("not a shared library");
    if (elf.libc().value_or(libc_) != libc_) fail("built for {}", libc_ == Libc::musl ? "glibc" : "musl");
    result.library = library.get();
  } catch (const Error& error) {
    result.rejection = error.what();
  }
  return result;
}

SystemLibraries::Lookup SystemLibraries::find(const std::string& name, const std::vector<std::string>& first_folders) {
  const bool is_path = has_text(name, "/");
  std::vector<std::string> folders = search_folders(is_path ? std::vector{folder_of(name)} : first_folders);
  if (!is_path) {
    for (const std::string& folder : environment_folders_) add_unique(folders, folder);
    for (const std::string& folder : default_folders_) add_unique(folders, folder);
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
