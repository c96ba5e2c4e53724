#pragma once

#include <string>

namespace truewheel {

/// The script that stands in `.data/scripts` for a program that has moved to `program`, in site-packages.
std::string launcher_script(const std::string& program);

}  // namespace truewheel
