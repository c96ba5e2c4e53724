// What the name of a library's file tells.
//
// A repair puts a dash and eight digits of a hash before the first dot, so `libgio-2.0.so.0` is bundled as
// `libgio-2-1a2b3c4d.0.so.0`. A wheel that was repaired twice may have two hashes there.
#pragma once

#include <string>

namespace truewheel {

/// `libx` for `libx-1a2b3c4d`.
std::string without_bundling_hashes(std::string stem);

/// What follows `.so.`, or "".
std::string version_in_name(const std::string& name);

}  // namespace truewheel
