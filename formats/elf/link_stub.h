// A stand-in for a shared library that the build machine lacks. It is written directly, so it needs no compiler and
// serves cross builds.
#pragma once

#include <string>
#include <vector>

#include "formats/elf/architecture.h"

namespace truewheel {

/// The bytes of a file that linkers take for a shared library named `soname` that defines `functions`.
/// It has no segments, so no loader will ever take it for the real one.
std::string link_stub(const std::string& soname, const std::vector<std::string>& functions,
                      const Architecture& architecture);

}  // namespace truewheel
