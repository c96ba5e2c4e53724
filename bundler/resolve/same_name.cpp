#include "bundler/resolve/same_name.h"

#include "base/bytes/digest.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"

namespace truewheel {
namespace {

/// "" for a member that was not hashed and cannot be read.
const std::string& content_hash(Binary& binary, const MemberAccess* access) {
  if (binary.sha256.empty() && !binary.is_member()) binary.sha256 = digest_of(File::open(binary.source));
  if (binary.sha256.empty() && access != nullptr) binary.sha256 = access->digest(binary.member, "sha256");
  return binary.sha256;
}

}  // namespace

bool is_same_build(Binary& left, Binary& right, const MemberAccess* access) {
  if (&left == &right) return true;
  if (!left.elf->build_id.empty() || !right.elf->build_id.empty()) return left.elf->build_id == right.elf->build_id;
  return left.elf->size == right.elf->size && !content_hash(left, access).empty() &&
         left.sha256 == content_hash(right, access);
}

SameNameChoice choose_same_named(const std::vector<Binary*>& same_named, const Binary& needer, Binary* linked,
                                 const MemberAccess* access) {
  for (Binary* other : same_named) {
    if (linked != nullptr && is_same_build(*other, *linked, access)) return {other, true};
  }
  const auto distance = [&](const Binary* other) {
    const std::string way = relative_path(installed_folder(needer.member), installed_folder(other->member));
    const std::vector<std::string> steps = split_list(way, "/");
    return std::pair(std::ranges::count(steps, ".."), steps.size());
  };
  SameNameChoice choice{std::ranges::min(same_named, {}, distance)};
  for (Binary* other : same_named) {
    if (linked == nullptr && distance(other) == distance(choice.chosen) &&
        !is_same_build(*other, *choice.chosen, access)) {
      choice.rival = other;
    }
  }
  return choice;
}

}  // namespace truewheel
