#pragma once

#include "bundler/resolve/resolution.h"

namespace truewheel {

/// For people: each binary that nothing needs, and below it what it loads, with origins and sizes.
/// A library's own needs are shown once, and those that the user's system meets share one line.
std::string dependency_tree(const Resolution& resolution);

}  // namespace truewheel
