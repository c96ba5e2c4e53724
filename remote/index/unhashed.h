// Checks for what an index lists without a hash. They catch accidents, such as a cut transfer or another file under
// the address; only a hash shows that the bytes are the publisher's.
#pragma once

#include <string>

#include "formats/python/metadata.h"

namespace truewheel {

/// Whether it is the wheel's own METADATA, and not that of a distribution which the wheel carries.
bool is_metadata_member(const std::string& name);

/// Reads the archive at `path` to its end. Fails unless it is whole, and of the kind and the release that `name` gives.
void require_whole_archive(const std::string& path, const std::string& name);

/// Fails unless the metadata names the wheel's project and version.
void require_metadata_of(const Metadata& metadata, const std::string& wheel_name);

}  // namespace truewheel
