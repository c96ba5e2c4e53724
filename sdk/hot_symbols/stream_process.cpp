#include "sdk/hot_symbols/stream_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/system/exec_lists.h"
#include "base/system/scratch.h"

namespace truewheel {
namespace {

int wait_for_streamer(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail_errno("cannot wait for a program");
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void pass_on_output(int descriptor, const ByteSink& sink) {
  std::string buffer(64 * 1024, '\0');
  for (ssize_t got = 0; (got = read(descriptor, buffer.data(), buffer.size())) != 0;) {
    if (got < 0 && errno != EINTR) fail_errno("cannot read a program's output");
    if (got > 0) sink(std::string_view(buffer).substr(0, static_cast<size_t>(got)));
  }
}

}  // namespace

ProcessResult stream_process(std::vector<std::string> command, const std::vector<std::string>& variables,
                             const ByteSink& sink) {
  ScratchFolder scratch;
  const std::string errors = scratch.new_path();
  std::vector<std::string> environment = environment_with(variables);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_errno("cannot create a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawn(&child, command[0].c_str(), &actions, nullptr, c_strings(command).data(),
                                c_strings(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  try {
    errno = error;
    if (error != 0) fail_errno("cannot run `" + command[0] + "`");
    const OnInterrupt stop_child([child] { kill(child, SIGKILL); });
    pass_on_output(ends[0], sink);
  } catch (...) {
    close(ends[0]);
    if (error == 0 && kill(child, SIGKILL) == 0) wait_for_streamer(child);
    throw;
  }
  close(ends[0]);
  return {.status = wait_for_streamer(child), .errors = read_file(errors)};
}

}  // namespace truewheel
