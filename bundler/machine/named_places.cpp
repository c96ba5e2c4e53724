#include "bundler/machine/named_places.h"

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {

void require_accessible_place(const std::string& path, const Sysroot& sysroot) {
  for (const std::string& candidate : sysroot.candidates_for(absolute_path(path))) require_accessible(candidate);
}

void require_search_was_complete(const std::string& name, const std::vector<std::string>& search,
                                 const SystemLibraries::Lookup& lookup, const SystemLibraries& system) {
  const bool is_path = has_text(name, "/");
  for (const std::string& folder : system.search_folders(is_path ? std::vector{folder_of(name)} : search)) {
    const std::string path = join_path(folder, base_name(name));
    require_accessible(path);
    if (lookup.library != nullptr && folder_of(lookup.path) == folder_of(path)) return;
    if (!is_path && name.ends_with(".so")) list_named_folder(folder);  // It was listed for a versioned file.
  }
}

void require_search_was_complete(const FileLookup& lookup) {
  for (const std::string& candidate : lookup.searched) {
    if (candidate == lookup.path) return;
    require_accessible(candidate);
  }
}

}  // namespace truewheel
