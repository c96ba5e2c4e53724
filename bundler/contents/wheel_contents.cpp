#include "bundler/contents/wheel_contents.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "formats/python/installed_path.h"

namespace truewheel {

const Member* WheelContents::find(std::string_view member) const {
  const auto found = std::ranges::find(members, member, &Member::name);
  return found == members.end() ? nullptr : &*found;
}

bool WheelContents::root_is_purelib() const {
  return says_root_is_purelib(wheel_info);
}

std::string MemberAccess::text_if_readable(const std::string& member) const {
  try {
    return text(member);
  } catch (const Error& error) {
    log_debug("{}", error.what());
    return "";
  }
}

}  // namespace truewheel
