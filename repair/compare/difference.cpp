#include "repair/compare/difference.h"

namespace truewheel {
namespace {

std::string stem_of(const Wheel& wheel) {
  return wheel.dist_info().substr(0, wheel.dist_info().rfind('.'));
}

}  // namespace

Comparison compare_wheels(const Wheel& old_wheel, const Wheel& new_wheel) {
  const std::string from = stem_of(old_wheel);
  const std::string to = stem_of(new_wheel);
  std::map<std::string, std::string> renames;
  for (const char* folder : {".dist-info/", ".data/"}) {
    const std::string prefix = from + folder;
    for (const ZipEntry& entry : old_wheel.entries()) {
      if (entry.name.starts_with(prefix)) renames[entry.name] = to + entry.name.substr(from.size());
    }
  }
  return compare_members(old_wheel, new_wheel, renames);
}

}  // namespace truewheel
