#include "bundler/loader/search_order.h"

#include "base/text/posix_path.h"
#include "bundler/contents/member_places.h"
#include "formats/elf/path_tokens.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

using Folders = std::vector<std::string> ExpandedPath::*;

bool search_inherited(const LoadedFile& needer, Libc libc, Folders folders, const FolderVisitor& found) {
  if (libc == Libc::glibc && needer.path->is_runpath) return false;
  for (const LoadedFile* file = &needer; file != nullptr; file = file->loaded_by) {
    if (libc == Libc::glibc && file->path->is_runpath) continue;
    if (std::ranges::any_of(file->path->*folders, found)) return true;
  }
  return false;
}

bool search_runpath(const LoadedFile& needer, Libc libc, Folders folders, const FolderVisitor& found) {
  return libc == Libc::glibc && needer.path->is_runpath && std::ranges::any_of(needer.path->*folders, found);
}

}  // namespace

std::vector<std::string> folders_in_wheel(const std::vector<std::string>& entries, const std::string& member) {
  std::vector<std::string> folders;
  if (member.empty()) return folders;
  const std::string own_folder = installed_folder(member);
  for (const std::string& entry : entries) {
    if (starts_at_origin(entry)) folders.push_back(folder_reached(entry, own_folder));
  }
  return folders;
}

std::vector<std::string> folders_on_machine(const std::vector<std::string>& entries, const std::string& found_at,
                                            const SystemLibraries& system) {
  std::vector<std::string> folders;
  for (const std::string& entry : entries) {
    const std::string folder = system.expand_tokens(entry);
    if (starts_at_origin(entry) && !found_at.empty()) {
      folders.push_back(replace_token(folder, "ORIGIN", folder_of(found_at)));
    } else if (entry.starts_with('/')) {
      std::ranges::copy(system.sysroot().candidates_for(folder), std::back_inserter(folders));
    }
  }
  return folders;
}

bool search_wheel(const LoadedFile& needer, Libc libc, const FolderVisitor& found) {
  return search_inherited(needer, libc, &ExpandedPath::in_wheel, found) ||
         search_runpath(needer, libc, &ExpandedPath::in_wheel, found);
}

bool search_machine(const std::string& name, const LoadedFile& needer, Libc libc, const SystemLibraries& system,
                    const FolderVisitor& found) {
  const auto environment = [&] { return std::ranges::any_of(system.environment_folders(), found); };
  return (libc == Libc::musl && environment()) || search_inherited(needer, libc, &ExpandedPath::on_machine, found) ||
         (libc == Libc::glibc && environment()) || search_runpath(needer, libc, &ExpandedPath::on_machine, found) ||
         std::ranges::any_of(system.system_folders(name, needer.skips_built_in_folders), found);
}

}  // namespace truewheel
