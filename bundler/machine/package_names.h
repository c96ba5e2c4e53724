#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

/// A sentence that names the dnf and apt packages of a library that wheels often need. Nothing for any other library.
std::optional<std::string> well_known_package_hint(std::string_view soname);

}  // namespace truewheel
