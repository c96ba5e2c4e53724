#pragma once

#include <string>
#include <vector>

#include "cli/parser/command.h"

namespace truewheel {

/// Parses `words` (argv without the program) and runs the command they name. Bad usage is refused.
ExitStatus run_command_line(const Command& root, std::vector<std::string> words);

}  // namespace truewheel
