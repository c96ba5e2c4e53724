#include "cli/parser/command.h"

namespace truewheel {

std::string full_command_name(CommandPath path) {
  std::string name = path.front()->name;
  for (const Command* command : path.subspan(1)) name += " " + command->name;
  return name;
}

std::vector<std::vector<const Command*>> command_paths(const Command& root) {
  std::vector<std::vector<const Command*>> paths{{&root}};
  for (const Command& subcommand : root.subcommands) {
    for (std::vector<const Command*>& path : command_paths(subcommand)) {
      path.insert(path.begin(), &root);
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

}  // namespace truewheel
