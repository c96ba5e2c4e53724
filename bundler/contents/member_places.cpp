#include "bundler/contents/member_places.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/installed_path.h"

namespace truewheel {

std::string installed_folder(std::string_view member) {
  return folder_of(installed_path(member));
}

bool is_in_site(std::string_view member) {
  return is_in_site_packages(installed_path(member));
}

std::string path_from_site(std::string_view member) {
  return relative_to_site(installed_path(member));
}

bool is_hwcaps_build(std::string_view member) {
  return has_text(member, "/glibc-hwcaps/");
}

}  // namespace truewheel
