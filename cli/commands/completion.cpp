#include "cli/parser/completion.h"
#include "base/log/log.h"
#include "cli/commands/commands.h"

namespace truewheel {
namespace {

namespace completion_flag {
constexpr RequiredValue shell{"SHELL", "", "The shell that will load the script.", {.choices = "bash zsh fish"}};
}  // namespace completion_flag

ExitStatus run_completion(const Arguments& arguments) {
  const std::map<std::string, Shell> shells{{"bash", Shell::bash}, {"zsh", Shell::zsh}, {"fish", Shell::fish}};
  print_data(completion_script(root_command(), shells.at(arguments[completion_flag::shell])));
  return ExitStatus::done;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print a completion script for bash, zsh or fish.",
          .description = R"(
            The script completes the commands and options of both `truewheel` and `repair_wheel`. Load it in the
            running shell, or save it where the shell looks for such scripts.)",
          .options = {completion_flag::shell},
          .examples = {{"Load it into bash.", "source <(truewheel completion bash)"},
                       {"Save it for zsh, in a folder of $fpath.", "truewheel completion zsh > ~/.zfunc/_truewheel"},
                       {"Save it for fish.", "truewheel completion fish > ~/.config/fish/conf.d/truewheel.fish"}},
          .run = run_completion};
}

}  // namespace truewheel
