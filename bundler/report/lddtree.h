#pragma once

#include <string>

#include "base/text/output_format.h"
#include "bundler/machine/system_libraries.h"

namespace truewheel {

/// What one ELF file of this machine would load, libc included.
std::string lddtree_report(const std::string& path, const SystemOptions& options, OutputFormat format);

}  // namespace truewheel
