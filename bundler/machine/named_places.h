// A search passes over a place that it cannot read, as the loader does. That suits the system's folders. Where the user
// named the place, it would bundle another copy or leave an optional file out, so these fail and name the place.
#pragma once

#include <string>
#include <vector>

#include "bundler/machine/declared_search.h"

namespace truewheel {

/// `path` as the user gave it, in the sysroot and on this machine.
void require_accessible_place(const std::string& path, const Sysroot& sysroot);

/// Nothing in `search` was unreadable, up to the folder where `find_declared_library` stopped.
void require_search_was_complete(const std::string& name, const std::vector<std::string>& search,
                                 const SystemLibraries::Lookup& lookup, const SystemLibraries& system);

/// The same for `find_declared_file`.
void require_search_was_complete(const FileLookup& lookup);

}  // namespace truewheel
