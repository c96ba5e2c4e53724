// The modules that an `import` statement names.
#pragma once

#include <string>
#include <vector>

#include "formats/python/source_tokens.h"

namespace truewheel {

/// `from .a import b as c, d` may load `.a`, `.a.b` and `.a.d`. Nothing for a statement that is no import.
std::vector<std::string> modules_imported_by(std::span<const SourceToken> statement);

/// `..c` in the package `a.b` is `a.c`.
std::string absolute_module_name(const std::string& name, std::string package);

}  // namespace truewheel
