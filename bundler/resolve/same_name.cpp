#include "bundler/resolve/same_name.h"

#include "base/bytes/digest.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// By build ID, which survives installing and stripping, or else by content.
bool is_same_build(const Binary& left, const Binary& right) {
  if (!left.elf->build_id.empty() && !right.elf->build_id.empty()) return left.elf->build_id == right.elf->build_id;
  if (left.elf->size != right.elf->size) return false;
  const auto hash = [](const Binary& binary) {
    return binary.is_member() ? binary.sha256 : digest_of(File::open(binary.source));
  };
  const std::string hashes[] = {hash(left), hash(right)};
  // A member of megabytes may not be hashed yet; there, an equal size is evidence enough.
  return hashes[0].empty() || hashes[1].empty() || hashes[0] == hashes[1];
}

}  // namespace

SameNameChoice choose_same_named(const std::vector<Binary*>& same_named, const Binary& needer, const Binary* linked) {
  for (Binary* other : same_named) {
    if (linked != nullptr && is_same_build(*other, *linked)) return {other, true};
  }
  const auto distance = [&](const Binary* other) {
    const std::string way =
        relative_path(folder_of(installed_path(needer.member)), folder_of(installed_path(other->member)));
    const std::vector<std::string> steps = split_list(way, "/");
    return std::pair(std::ranges::count(steps, ".."), steps.size());
  };
  SameNameChoice choice{std::ranges::min(same_named, {}, distance)};
  for (const Binary* other : same_named) {
    if (linked == nullptr && distance(other) == distance(choice.chosen) && !is_same_build(*other, *choice.chosen)) {
      choice.rival = other;
    }
  }
  return choice;
}

}  // namespace truewheel
