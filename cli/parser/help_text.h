#pragma once

#include <string>

#include "cli/parser/command.h"

namespace truewheel {

/// What `--help` prints, which fits 80 columns.
std::string help_text(CommandPath path);

}  // namespace truewheel
