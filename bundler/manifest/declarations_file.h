// `.dist-info/truewheel.json`: the declarations of a repair or an injection, kept so that `check` and later repairs
// need no manifest. It holds names inside the wheel only, never a path of the machine. docs/reference/json.md lists the
// fields.
#pragma once

#include <optional>
#include <string>

#include "bundler/manifest/manifest.h"

namespace truewheel {

/// The same text for the same declarations in any order; nothing when there are none, and were none.
std::optional<std::string> declarations_text(const Manifest& manifest);

/// Fails on damaged text, and on a format from a later release.
Manifest parse_declarations(const std::string& text);
/// The same for a wheel that may have no such file, and then declares nothing.
Manifest recorded_declarations(const std::optional<std::string>& text);

}  // namespace truewheel
