#pragma once

#include <string>

namespace truewheel {

/// The bytes of METADATA in the wheel at `path`. No other member is inflated.
std::string read_wheel_metadata(const std::string& path);

}  // namespace truewheel
