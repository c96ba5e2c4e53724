// What an object has besides its bytes. A store forgets all of it when the object is replaced.
#pragma once

#include <string>

#include "remote/store/store.h"

namespace truewheel {

constexpr const char* acl_header = "x-amz-acl";

/// The headers that give a replacement the caching rules, user metadata and ACL of `object`; none if it is absent.
/// The ACL is left out when the user chose one. One that cannot be read or repeated gets a warning.
Fields attributes_to_keep(const Store& store, const std::string& object);

/// The same, of the ACL alone: the header with which a new object is as readable as `object`.
Fields acl_like(const Store& store, const std::string& object);

enum class AclChange { none, made, unsupported };

/// Gives an existing object the ACL that the user chose, if any.
AclChange apply_acl(const Store& store, const std::string& object, bool dry_run);

}  // namespace truewheel
