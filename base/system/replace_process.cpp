#include "base/system/replace_process.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/errors/error.h"
#include "base/system/exec_lists.h"

namespace truewheel {

void replace_process(std::vector<std::string> command, const std::vector<std::string>& variables) {
  std::vector<std::string> environment = environment_with(variables);
  for (const std::string& variable : environment) {
    // `execvpe` searches this process's `PATH`, not the one that it passes on.
    if (variable.starts_with("PATH=")) setenv("PATH", variable.substr(variable.find('=') + 1).c_str(), 1);
  }
  // A signal that `handle_interrupts` ignores or blocks would stay so.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  execvpe(command.front().c_str(), c_strings(command).data(), c_strings(environment).data());
  fail_errno("cannot run `" + command.front() + "`");
}

}  // namespace truewheel
