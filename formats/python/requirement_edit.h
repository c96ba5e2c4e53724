#pragma once

#include <string>
#include <vector>

#include "formats/python/metadata.h"

namespace truewheel {

/// Refuses texts that are not requirements, and two that would replace the same field.
void check_new_requirements(const std::vector<std::string>& texts);

/// Replaces the one `Requires-Dist` that has the name in `text`, and returns what it was. The field keeps its marker,
/// and its extras unless `text` gives some. A marker in `text` only says which of several fields is meant.
std::string set_requirement(Metadata& metadata, const std::string& text);

/// Refuses texts that pip or uv would not read.
void check_added_requirements(const std::vector<std::string>& texts);

/// Adds a `Requires-Dist`, unless it is there in some spelling. Fails when the same distribution is required with the
/// same extras and marker in other versions, and when the marker names an extra that the wheel does not provide.
void add_requirement(Metadata& metadata, const std::string& text);

}  // namespace truewheel
