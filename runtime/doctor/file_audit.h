// Whether the files on disk are those that each RECORD lists.
#pragma once

#include "runtime/doctor/examination.h"

namespace truewheel {

/// Binaries that are absent or have another size, and files of which two distributions have different versions.
/// A file is hashed only when two claim it and its size does not tell whose it is.
void audit_files(const std::vector<Installed>& installed, const InstalledSet& audited, Diagnosis& diagnosis);

}  // namespace truewheel
