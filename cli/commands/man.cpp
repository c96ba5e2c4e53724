#include "base/log/log.h"
#include "cli/commands/commands.h"
#include "cli/parser/man_page.h"

namespace truewheel {
namespace {

ExitStatus run_man(const Arguments& /*arguments*/) {
  print_data(man_page(root_command()));
  return ExitStatus::done;
}

}  // namespace

Command man_command() {
  return {.name = "man",
          .summary = "Print the man page, which has the help of every command.",
          .description = R"(
            The page is printed as roff source, for `man` to lay out. Where truewheel was installed with its man page,
            `man truewheel` shows the same.)",
          .examples = {{"Read it.", "truewheel man | man -l -"}, {"Save it.", "truewheel man > truewheel.1"}},
          .run = run_man};
}

}  // namespace truewheel
