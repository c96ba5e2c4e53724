// The whole grammar of a requirement (PEP 508), for telling whether others will read it. `parse_requirement` takes a
// requirement apart and is more forgiving.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

enum class RequirementReader {
  packaging,   // The library that twine and PyPI use.
  installers,  // Both pip and uv, which also evaluate the marker and look at the URL.
};

/// Why the reader refuses the text, if it does.
std::optional<std::string> requirement_defect(std::string_view text, RequirementReader reader);

}  // namespace truewheel
