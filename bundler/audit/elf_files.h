// What is wrong with binaries in themselves, whatever they need.
#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// Layout, alignment, stack and bundled drivers: what no edit of names or search paths changes.
void audit_elf_files(const Resolution& resolution, const Target& target, Findings& findings);

/// Folders of the build machine in search paths and needed names. Those that are declared fixed are not.
void audit_search_paths(const Resolution& resolution, const Manifest& manifest, Findings& findings);

/// Copies are known by their build ID, which survives renaming, or else by their bytes.
void audit_duplicates(const Resolution& resolution, const Manifest& manifest, Findings& findings);

}  // namespace truewheel
