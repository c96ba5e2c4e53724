// Commands as plain data. One table drives parsing, `--help`, the man page and shell completion.
//
// The help is the only reference for flags, so it must be clear to a reader who has seen no other page. It is ASCII,
// with literals between backticks. tests/cli/test_help.py holds it to the style that this file and option.h describe.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors/error.h"
#include "cli/parser/option.h"

namespace truewheel {

struct Definition {
  std::string_view term;
  std::string_view meaning;

  bool operator==(const Definition&) const = default;
};

struct Example {
  std::string_view purpose;
  std::string_view command;  // A whole line for a shell, however long.
};

struct Command {
  std::string name;
  /// One imperative sentence, short enough to stand beside the name in a list.
  std::string summary;
  /// What it does, and what it writes where. Blank lines part the paragraphs, which are filled anew.
  std::string_view description;
  std::vector<Option> options;
  /// Those of the environment that stand for no flag.
  std::vector<Definition> variables;
  /// Only where the root's do not say enough.
  std::vector<Definition> exit_statuses;
  std::vector<Example> examples;
  std::function<ExitStatus(const Arguments&)> run;  // Empty for a command that only groups others.
  std::vector<Command> subcommands;
};

/// A command, after all that it is a subcommand of.
using CommandPath = std::span<const Command* const>;

/// "truewheel index fetch".
std::string full_command_name(CommandPath path);

/// The path of `root` and of every command below it, each before its subcommands.
std::vector<std::vector<const Command*>> command_paths(const Command& root);

}  // namespace truewheel
