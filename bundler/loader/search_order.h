// The folders in which the dynamic loader looks for a needed name, in its order (ld.so(8); musl's dynlink.c).
//
// glibc: the DT_RPATH of the file that needs it and of each file that led to that one, unless the first has a
// DT_RUNPATH; then LD_LIBRARY_PATH; then its DT_RUNPATH, which is not inherited; then ld.so.cache; then its own
// folders. musl: LD_LIBRARY_PATH; then either tag, inherited; then the system's folders.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bundler/machine/system_libraries.h"

namespace truewheel {

/// A file's search path with its tokens expanded. Entries relative to the current folder are in neither list.
struct ExpandedPath {
  std::vector<std::string> in_wheel;    // Installed paths, reached from the file's place in the wheel.
  std::vector<std::string> on_machine;  // Folders of this machine.
  bool is_runpath = false;
};

/// The installed folders that the entries of `member` lead to. None for "", a file with no place in the wheel.
std::vector<std::string> folders_in_wheel(const std::vector<std::string>& entries, const std::string& member);
/// The same on this machine, for the file at `found_at`, which is "" for a member.
std::vector<std::string> folders_on_machine(const std::vector<std::string>& entries, const std::string& found_at,
                                            const SystemLibraries& system);

/// A loaded file, and the one whose need loaded it.
struct LoadedFile {
  const ExpandedPath* path;
  const LoadedFile* loaded_by;
  bool skips_built_in_folders = false;  // DF_1_NODEFLIB
};

/// Offers folders to `found` until it returns true.
using FolderVisitor = std::function<bool(const std::string& folder)>;

/// Only the folders that will exist on the user's machine.
bool search_wheel(const LoadedFile& needer, Libc libc, const FolderVisitor& found);
bool search_machine(const std::string& name, const LoadedFile& needer, Libc libc, const SystemLibraries& system,
                    const FolderVisitor& found);

}  // namespace truewheel
