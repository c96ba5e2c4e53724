// Telling libraries of one name apart.
#pragma once

#include "bundler/resolve/resolution.h"

namespace truewheel {

/// By build ID, which survives installing and stripping, or else by content. Keeps the hashes that it has to make.
bool is_same_build(Binary& left, Binary& right, const MemberAccess* access);

struct SameNameChoice {
  Binary* chosen;
  bool is_linked_build = false;
  const Binary* rival = nullptr;  // A different build that is just as near, when nothing says which was linked.
};

/// The member that is the same build as `linked`, the machine's copy, which may be null; or else the nearest to
/// `needer`.
SameNameChoice choose_same_named(const std::vector<Binary*>& same_named, const Binary& needer, Binary* linked,
                                 const MemberAccess* access);

}  // namespace truewheel
