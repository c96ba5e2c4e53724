// Keeps a copy of an object that is about to be replaced. The store copies it, so its size does not matter.
//
// No backup is ever replaced. The first of a name is `PREFIX/NAME`, and a later one of other bytes is
// `PREFIX/<its ETag>/NAME`. Each records the ETag of its source, by which a rerun knows it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "remote/store/bucket.h"

namespace truewheel {

/// `object` is a path from the store's folder, and `prefix` is a key. Returns the key of the backup, unless one was
/// there already.
std::optional<std::string> back_up_object(const Bucket& bucket, const std::string& object, const std::string& prefix,
                                          uint64_t part_size, bool dry_run);

}  // namespace truewheel
