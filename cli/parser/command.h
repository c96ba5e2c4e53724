// Commands as plain data. One table drives parsing, `--help` and shell completion.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/errors/error.h"
#include "cli/parser/option.h"

namespace truewheel {

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;  // Whole command lines.
  std::vector<Option> options;
  std::function<ExitStatus(const Arguments&)> run;  // Empty for a command that only groups others.
  std::vector<Command> subcommands;
};

/// Parses `words` (argv without the program) and runs the command they name. Bad usage is refused.
ExitStatus run_command_line(const Command& root, std::vector<std::string> words);

}  // namespace truewheel
