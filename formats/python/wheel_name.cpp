#include "formats/python/wheel_name.h"

#include "base/errors/error.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

void require_name_fits(std::string_view file_name) {
  constexpr size_t longest = 255;  // NAME_MAX.
  if (file_name.size() <= longest) return;
  fail("the wheel's name `{}` has {} bytes, which is over the limit of {} for a file name", file_name, file_name.size(),
       longest);
}

}  // namespace

std::string WheelName::file_name() const {
  std::string name = fmt::format("{}-{}-{}{}-{}-{}.whl", distribution, version, build.empty() ? "" : build + "-",
                                 join(pythons, "."), join(abis, "."), join(platforms, "."));
  require_name_fits(name);
  return name;
}

std::vector<std::string> WheelName::tags() const {
  std::vector<std::string> all;
  for (const std::string& python : pythons) {
    for (const std::string& abi : abis) {
      for (const std::string& platform : platforms) all.push_back(fmt::format("{}-{}-{}", python, abi, platform));
    }
  }
  return all;
}

WheelName parse_wheel_name(std::string_view file_name) {
  constexpr std::string_view suffix = ".whl";
  require_name_fits(file_name);
  std::vector<std::string> parts;
  if (file_name.ends_with(suffix) && is_plain_file_name(file_name)) {
    parts = split(file_name.substr(0, file_name.size() - suffix.size()), '-');
  }
  const size_t count = parts.size();
  const auto has_empty_tag = [&](size_t from_end) { return contains(split(parts[count - from_end], '.'), ""); };
  if ((count != 5 && count != 6) || contains(parts, "") || has_empty_tag(1) || has_empty_tag(2) || has_empty_tag(3)) {
    fail("`{}` is not the name of a wheel, which has the form `name-version-python-abi-platform.whl`", file_name);
  }
  return {.distribution = parts[0],
          .version = parts[1],
          .build = count == 6 ? parts[2] : "",
          .pythons = split(parts[count - 3], '.'),
          .abis = split(parts[count - 2], '.'),
          .platforms = split(parts[count - 1], '.')};
}

}  // namespace truewheel
