#include "cli/parser/completion.h"
#include "base/log/log.h"
#include "cli/commands/commands.h"

namespace truewheel {
namespace {

namespace completion_flag {
constexpr RequiredValue shell{"SHELL", "", "The shell", {.choices = "bash zsh fish"}};
}  // namespace completion_flag

ExitStatus run_completion(const Arguments& arguments) {
  const std::map<std::string, Shell> shells{{"bash", Shell::bash}, {"zsh", Shell::zsh}, {"fish", Shell::fish}};
  print_data(completion_script(root_command(), shells.at(arguments[completion_flag::shell])));
  return ExitStatus::done;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print a shell's completion script for `truewheel` and `repair_wheel`.",
          .examples = {"source <(truewheel completion bash)", "truewheel completion zsh > ~/.zfunc/_truewheel",
                       "truewheel completion fish > ~/.config/fish/conf.d/truewheel.fish"},
          .options = {completion_flag::shell},
          .run = run_completion};
}

}  // namespace truewheel
