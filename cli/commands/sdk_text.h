// The subcommands of `sdk` for prioritized text.
#pragma once

#include "cli/parser/command.h"

namespace truewheel {

std::vector<Command> sdk_text_commands();

}  // namespace truewheel
