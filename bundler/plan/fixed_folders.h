// A repair removes absolute search paths, since they name folders of the build machine. Some name a folder that users
// have too: `/opt/rocm/lib` is all that leads to an excluded `libamdhip64.so.7`. Such a fixed folder stays.
//
// For each library that the user is to supply:
//   1. The first entry that holds it stays, in the file that needs it or else in each one that it inherits a path from.
//      A bundled library that found it through `$ORIGIN` gets the folder that it was taken from.
//   2. That library's own needs may lean on the same paths, and keep their entries in the same way.
//   3. If neither an entry nor a built-in folder holds it, those stay whose folder this machine lacks.
//
// For example, `ext.so` has the RUNPATH `/build/lib:/opt/rocm/lib`, and needs `libhelp.so` from the first folder and
// the excluded `libamdhip64.so.7` from the second. It ends with the RUNPATH `$ORIGIN/../pkg.libs:/opt/rocm/lib`.
//
// NVIDIA's driver keeps no entry, since the one that a build links is a stub. A folder in the build's own
// site-packages is at no fixed place, and neither is a temporary folder that is gone.
#pragma once

#include "bundler/machine/system_libraries.h"
#include "bundler/plan/extra_links.h"

namespace truewheel {

/// Also keeps the entries that the manifest lists. Each folder that it chooses, or passes over, gets a warning.
void link_fixed_folders(const Resolution& resolution, const Manifest& manifest, SystemLibraries& system,
                        ExtraLinksByBinary& links, std::vector<std::string>& warnings);

}  // namespace truewheel
