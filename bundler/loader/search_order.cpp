#include "bundler/loader/search_order.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"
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

ExpandedPath expand_search_path(const std::vector<std::string>& entries, const FileLocation& file,
                                const SystemLibraries* system) {
  ExpandedPath path;
  for (const std::string& entry : entries) {
    const bool from_origin = starts_at_origin(entry);
    // `$LIB` and `$PLATFORM` differ between users' machines, so they lead nowhere certain inside a wheel.
    if (from_origin && !file.installed.empty()) {
      path.in_wheel.push_back(folder_reached(entry, folder_of(file.installed)));
    }
    if (system == nullptr || (from_origin ? file.on_machine.empty() : !entry.starts_with('/'))) continue;
    const std::string folder = system->expand_tokens(entry);
    if (from_origin) {
      path.on_machine.push_back(replace_token(folder, "ORIGIN", folder_of(file.on_machine)));
    } else {
      std::ranges::copy(system->sysroot().candidates_for(folder), std::back_inserter(path.on_machine));
    }
  }
  return path;
}

bool search_wheel(const LoadedFile& needer, Libc libc, const FolderVisitor& found) {
  return search_inherited(needer, libc, &ExpandedPath::in_wheel, found) ||
         search_runpath(needer, libc, &ExpandedPath::in_wheel, found);
}

bool search_machine(const LoadedFile& needer, Libc libc, const SystemLibraries& system, const FolderVisitor& found) {
  const auto environment = [&] { return std::ranges::any_of(system.environment_folders(), found); };
  return (libc == Libc::musl && environment()) || search_inherited(needer, libc, &ExpandedPath::on_machine, found) ||
         (libc == Libc::glibc && environment()) || search_runpath(needer, libc, &ExpandedPath::on_machine, found) ||
         (!needer.skips_system_folders && std::ranges::any_of(system.default_folders(), found));
}

}  // namespace truewheel
