#include "repair/wheel/wheel_metadata.h"

#include "repair/wheel/wheel.h"

namespace truewheel {

std::string read_wheel_metadata(const std::string& path) {
  const Wheel wheel = Wheel::open(path);
  return with_context(path, [&] { return wheel.read(wheel.dist_info() + "/METADATA"); });
}

}  // namespace truewheel
