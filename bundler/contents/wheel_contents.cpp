#include "bundler/contents/wheel_contents.h"

#include <algorithm>

#include "formats/python/installed_path.h"

namespace truewheel {

const Member* WheelContents::find(std::string_view member) const {
  const auto found = std::ranges::find(members, member, &Member::name);
  return found == members.end() ? nullptr : &*found;
}

bool WheelContents::root_is_purelib() const {
  return says_root_is_purelib(wheel_info);
}

}  // namespace truewheel
