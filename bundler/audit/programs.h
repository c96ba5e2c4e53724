// Whether the wheel's programs can start on the user's machine. The kernel needs the right to execute the file, and the
// interpreter that the file names by an absolute path: the dynamic loader for an ELF file, or what follows `#!`.
#pragma once

#include "bundler/audit/finding.h"
#include "bundler/manifest/manifest.h"
#include "bundler/policy/target.h"

namespace truewheel {

/// Whether the ELF file at `path` is there to be started. Some libraries can be run too, and some static programs are
/// images for another use.
bool is_started(const ElfFile& elf, const std::string& path);

void audit_programs(const WheelContents& wheel, const Target& target, const Manifest& manifest, Findings& findings);

}  // namespace truewheel
