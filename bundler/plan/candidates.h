// Chooses among this machine's libraries of one name by their symbols.
//
// The loader takes the first that it finds. When an older build on `LD_LIBRARY_PATH` comes before the one that was
// linked, that first one lacks functions, and bundling it would make a wheel that does not import.
#pragma once

#include "base/errors/error.h"
#include "bundler/machine/system_libraries.h"
#include "bundler/process/symbol_verdict.h"

namespace truewheel {

/// Finds one library to be bundled that a later candidate would serve better, and has `system` pass over it.
/// Returns the warning about that; or nothing when every library is the best of its name.
std::optional<std::string> pass_over_lacking_candidate(const WheelContents& wheel, const Resolution& resolution,
                                                       const std::optional<std::vector<Distribution>>& installed,
                                                       SystemLibraries& system);

/// A problem for each library to be bundled that provably lacks symbols of its users, and a warning where it may.
void report_lacking_candidates(const WheelContents& wheel, const MemberAccess& access, const Resolution& resolution,
                               const std::optional<std::vector<Distribution>>& installed, Problems& problems,
                               std::vector<std::string>& warnings);

}  // namespace truewheel
