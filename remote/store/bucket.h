// The bucket that a store's folder is in. Lists and copies name objects by their keys in it.
#pragma once

#include <string>

#include "remote/store/object_list.h"
#include "remote/store/store.h"

namespace truewheel {

struct Bucket {
  Store top;  // The same store at the top of the bucket, where an object's name is its key.
  std::string name;
  std::string prefix;  // The key of the store's folder: empty, or ending in `/`.
};

/// Asks the store whether the first part of its path or its host names the bucket.
Bucket locate_bucket(const Store& store);

/// The prefix of a folder that `flag` gives from the store's folder, such as `../simple`. Refuses one outside the
/// bucket.
std::string prefix_of_folder(const Bucket& bucket, const std::string& folder, std::string_view flag);

/// All the objects and folders whose keys start with `prefix`, but not what those folders hold.
ObjectList list_objects(const Bucket& bucket, const std::string& prefix);

}  // namespace truewheel
