#include "remote/hotfix/build_tags.h"

#include <map>

#include "base/errors/error.h"
#include "formats/python/build_tag.h"
#include "formats/python/wheel_name.h"
#include "remote/index/selection.h"

namespace truewheel {

std::vector<ListedFile> wheels_to_outrank(const std::vector<ListedFile>& wheels, const std::string& tag) {
  std::vector<ListedFile> chosen;
  std::map<std::string, size_t> places;  // In `chosen`, by the name without a build tag.
  Problems problems;
  for (const ListedFile& wheel : wheels) {
    const std::string build = parse_wheel_name(wheel.name).build;
    if (build != tag && compare_build_tags(build, tag) >= 0) {
      problems.add("installers would not prefer the build tag `{}` to that of `{}`; choose a higher one", tag,
                   wheel.name);
    }
    const auto [place, is_first] = places.try_emplace(name_without_build_tag(wheel.name), chosen.size());
    if (is_first) chosen.push_back(wheel);
    const std::string rival = parse_wheel_name(chosen[place->second].name).build;
    if (build != tag && (rival == tag || compare_build_tags(build, rival) > 0)) chosen[place->second] = wheel;
  }
  problems.raise_if_any(ExitStatus::refused);
  return chosen;
}

}  // namespace truewheel
