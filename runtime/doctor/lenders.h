// Which distributions take libraries from which, whatever their requirements say.
#pragma once

#include "runtime/doctor/examination.h"

namespace truewheel {

/// For each distribution, the others that have a library which one of its binaries needs.
using Lenders = std::map<const Installed*, InstalledSet>;

/// The owner of the file that the loader finds. Where it finds none, an import may have loaded the library before, so
/// any owner of one by that name counts, and a required one goes first.
Lenders lenders_in(const Environment& environment);

/// `chosen`, their lenders, and theirs.
InstalledSet with_lenders(InstalledSet chosen, const Lenders& lenders);

/// What it requires, directly or not, under any marker or extra.
InstalledSet all_required_by(const Installed& installed, const std::vector<Installed>& all);

/// The names that an installer would bring with it here, and that are not installed. The nearest come first. Extras are
/// followed, so under `cuda-toolkit[nvrtc]` an absent `nvidia-cuda-nvrtc` counts.
std::vector<std::string> absent_requirements(const Installed& installed, const Environment& environment);

/// Lenders of a version that their borrower does not allow.
void audit_lender_versions(const InstalledSet& audited, const Lenders& lenders, const Environment& environment,
                           Diagnosis& diagnosis);

}  // namespace truewheel
