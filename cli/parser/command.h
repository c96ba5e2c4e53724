// Commands as plain data. One table drives parsing, `--help` and shell completion.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/errors/error.h"

namespace truewheel {

struct Option {
  /// "-w,--wheel-dir" for a flag, or a bare upper-case word such as "WHEEL" for a positional argument.
  std::string names;
  /// The placeholder for a flag's value ("DIR"); empty for a switch.
  std::string value;
  std::string help;
  bool repeatable = false;
  bool required = false;
  /// The variable that supplies the value when the flag is absent.
  std::string variable;
  /// When not empty, the only values allowed. They match in any letter case.
  std::vector<std::string> choices;

  bool positional() const { return !names.starts_with('-'); }
  /// The last of `names`, by which `Arguments` knows it.
  std::string key() const { return names.substr(names.rfind(',') + 1); }
};

/// What the user gave, by `Option::key`. Asking for a key that the command lacks is an error.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, std::vector<std::string>> given) : given_(std::move(given)) {}

  const std::vector<std::string>& values(const std::string& key) const;
  bool has(const std::string& key) const { return !values(key).empty(); }
  /// The last value given.
  std::optional<std::string> value(const std::string& key) const;
  /// Refuses a value that is not a whole number from `least` to `most`.
  std::optional<uint64_t> number(const std::string& key, uint64_t least, uint64_t most) const;

 private:
  std::map<std::string, std::vector<std::string>> given_;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;  // Whole command lines.
  std::vector<Option> options;
  std::function<ExitStatus(const Arguments&)> run;  // Empty for a command that only groups others.
  std::vector<Command> subcommands;
};

/// Joins lists of options that several commands share.
std::vector<Option> all_of(const std::vector<std::vector<Option>>& lists);

/// Parses `words` (argv without the program) and runs the command they name. Bad usage is refused.
ExitStatus run_command_line(const Command& root, std::vector<std::string> words);

}  // namespace truewheel
