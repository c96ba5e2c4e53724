// The names of an archive's entries, as pip and uv take them.
//
// Both write each entry to the path that its name leads to, so `./a.py`, `pkg//a.py` and `pkg/x/../a.py` are ordinary
// files, and a file that is there twice with the same bytes is one file. Two entries for one place with different
// bytes have no right reading: which one a user gets depends on the order of installing, and uv refuses to download
// them.
#pragma once

#include "formats/zip/zip_archive.h"

namespace truewheel {

constexpr size_t max_member_name = 4096;  // PATH_MAX.

/// Puts each name in normal form and keeps one entry for it, noting in `defects` what uv or PyPI would refuse.
/// Fails with every name that is unsafe or has no right reading.
void settle_member_names(ZipArchive& archive);

}  // namespace truewheel
