#include "bundler/contents/wheel_contents.h"

#include <algorithm>

namespace truewheel {

const Member* WheelContents::find(std::string_view member) const {
  const auto found = std::ranges::find(members, member, &Member::name);
  return found == members.end() ? nullptr : &*found;
}

}  // namespace truewheel
