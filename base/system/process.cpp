#include "base/system/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <functional>
#include <thread>
#include <utility>

#include "base/system/exec_lists.h"
#include "base/system/scratch.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) fail_errno("cannot create a pipe");
  }
  ~Pipe() {
    close(ends_[0]);
    close_writer();
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;

  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void close_writer() {
    if (ends_[1] >= 0) close(std::exchange(ends_[1], -1));
  }

 private:
  std::array<int, 2> ends_{};
};

/// Other processes count against the limit too, so room may come back in a moment. One wait in vain is the last.
int with_room_for_a_process(const std::function<int()>& spawn) {
  static std::atomic<bool> is_worth_waiting = true;
  int error = spawn();
  for (std::chrono::milliseconds pause(1); error == EAGAIN && is_worth_waiting; pause *= 2) {
    std::this_thread::sleep_for(pause);
    error = spawn();
    if (error == EAGAIN && pause > std::chrono::seconds(1)) is_worth_waiting = false;
  }
  return error;
}

pid_t spawn_child(std::vector<std::string> command, std::vector<std::string> variables, int input, int output,
                  int errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  // We ignore SIGPIPE, which would upset the pipelines of a script. What `nohup` ignores stays ignored.
  sigset_t restored = none;
  sigaddset(&restored, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error = with_room_for_a_process([&] {
    return posix_spawnp(&child, command[0].c_str(), &actions, &attributes, c_strings(command).data(),
                        c_strings(variables).data());
  });
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == EAGAIN)
    fail("cannot run `{}`: the limit on processes (`ulimit -u`, or the container's) is reached", command[0]);
  errno = error;
  if (error != 0) fail_errno("cannot run `" + command[0] + "`");
  return child;
}

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

/// As `poll` takes them: -1 for no end.
int milliseconds_until(const Deadline& deadline) {
  if (!deadline) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline - std::chrono::steady_clock::now());
  return std::max(static_cast<int>(left.count()), 0);
}

ByteSink appending_to(std::string& text) {
  return [&text](std::string_view piece) {
    if (text.size() < max_text_size) text += piece;
  };
}

void drain(int output, int errors, const Deadline& deadline, const std::array<ByteSink, 2>& sinks) {
  std::array<pollfd, 2> pipes{{{output, POLLIN, 0}, {errors, POLLIN, 0}}};
  while ((pipes[0].fd >= 0 || pipes[1].fd >= 0) && milliseconds_until(deadline) != 0) {
    if (poll(pipes.data(), pipes.size(), milliseconds_until(deadline)) < 0) continue;
    for (size_t i = 0; i < pipes.size(); ++i) {
      if (pipes[i].revents == 0) continue;
      std::array<char, 16384> buffer;
      const ssize_t got = read(pipes[i].fd, buffer.data(), buffer.size());
      if (got <= 0) pipes[i].fd = -1;
      if (got > 0) sinks[i]({buffer.data(), static_cast<size_t>(got)});
    }
  }
}

}  // namespace

std::string ProcessResult::describe_failure() const {
  std::string text = status > 128 && status < 128 + NSIG ? fmt::format("was killed by signal {}", status - 128)
                                                         : fmt::format("exited with status {}", status);
  if (!trim(errors).empty()) text += fmt::format(": {}", trim(errors));
  return text;
}

ProcessResult run_process(const std::vector<std::string>& command, const std::vector<std::string>& variables,
                          std::optional<std::chrono::seconds> limit) {
  std::string output;
  ProcessResult result = stream_process(command, variables, appending_to(output), limit);
  result.output = std::move(output);
  return result;
}

ProcessResult stream_process(const std::vector<std::string>& command, const std::vector<std::string>& variables,
                             const ByteSink& sink, std::optional<std::chrono::seconds> limit) {
  Pipe input;  // Closed at once. A bare root has no /dev/null to open instead.
  input.close_writer();
  Pipe output;
  Pipe errors;
  const pid_t child =
      spawn_child(command, environment_with(variables), input.reader(), output.writer(), errors.writer());
  const OnInterrupt stop_child([child] { kill(child, SIGKILL); });
  for (Pipe* pipe : {&output, &errors}) pipe->close_writer();

  ProcessResult result;
  const Deadline deadline = limit ? Deadline(std::chrono::steady_clock::now() + *limit) : std::nullopt;
  try {
    drain(output.reader(), errors.reader(), deadline, {sink, appending_to(result.errors)});
  } catch (...) {
    if (kill(child, SIGKILL) == 0) waitpid(child, nullptr, 0);
    throw;
  }
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(child, &status, limit ? WNOHANG : 0)) <= 0;) {
    if (ended < 0 && errno != EINTR) fail_errno("cannot wait for `" + command[0] + "`");
    if (limit && milliseconds_until(deadline) == 0) {
      kill(child, SIGKILL);  // One that is stuck in a driver does not die, so it is not waited for.
      fail("`{}` did not answer within {} seconds", command[0], limit->count());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

}  // namespace truewheel
