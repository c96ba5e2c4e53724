#include "runtime/watch/tracer.h"

#include <fmt/core.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <utility>

#include "base/errors/error.h"
#include "base/system/file.h"
#include "base/text/text.h"
#include "runtime/watch/hex_text.h"

namespace truewheel {
namespace {

struct PathCall {
  enum Kind { looks, opens, starts };
  uint32_t number;
  size_t path_argument;
  Kind kind;
};

/// The last two have one number on every architecture, and older headers lack them: openat2 and faccessat2.
constexpr PathCall path_calls[] = {
#ifdef SYS_open
    {SYS_open, 0, PathCall::opens},       {SYS_stat, 0, PathCall::looks},  {SYS_access, 0, PathCall::looks},
#endif
#ifdef SYS_newfstatat
    {SYS_newfstatat, 1, PathCall::looks},
#endif
    {SYS_openat, 1, PathCall::opens},     {SYS_statx, 1, PathCall::looks}, {SYS_faccessat, 1, PathCall::looks},
    {SYS_execve, 0, PathCall::starts},    {437, 1, PathCall::opens},       {439, 1, PathCall::looks}};

/// The kernel's `struct ptrace_syscall_info` and its request, which older headers lack too.
constexpr long get_syscall_info = 0x420e;
struct SyscallInfo {
  uint8_t stop;
  uint32_t architecture;
  uint64_t instruction_pointer;
  uint64_t stack_pointer;
  uint64_t number_or_result;
  std::array<uint64_t, 7> arguments;
};

/// The system call itself, whose arguments are plain numbers.
long trace(long request, pid_t task, uintptr_t address = 0, uintptr_t data = 0) {
  return syscall(SYS_ptrace, request, task, address, data);
}

bool read_syscall_info(pid_t task, SyscallInfo& info) {
  return trace(get_syscall_info, task, sizeof info, reinterpret_cast<uintptr_t>(&info)) > 0;
}

/// Empty unless it is absolute. Whole aligned words are read, so none reaches into a page that is not mapped.
std::string read_path_argument(pid_t task, uint64_t address) {
  std::string path;
  std::array<char, sizeof(long)> word{};
  for (size_t skipped = address % word.size(), at = address - skipped; path.size() < PATH_MAX; at += word.size()) {
    if (trace(PTRACE_PEEKDATA, task, at, reinterpret_cast<uintptr_t>(word.data())) != 0) return "";
    const size_t room = word.size() - skipped;
    const size_t length = strnlen(word.data() + skipped, room);
    path.append(word.data() + std::exchange(skipped, 0), length);
    if (!path.starts_with('/')) return "";
    if (length < room) break;
  }
  return path;
}

/// A line of `maps` reads "START-END RIGHTS OFFSET DEVICE INODE PATH". A file's first line has its base address.
Fault locate_fault(pid_t task, int signal) {
  SyscallInfo info{};
  read_syscall_info(task, info);
  const std::string maps = read_file_if_present(fmt::format("/proc/{}/maps", task)).value_or("");
  std::map<std::string_view, uint64_t> bases;
  for (std::string_view line : split_lines(maps)) {
    const uint64_t start = leading_hex(take_until(line, '-'));
    const uint64_t end = leading_hex(take_until(line, ' '));
    const std::string_view file = line.substr(std::min(line.find('/'), line.size()));
    const uint64_t base = bases.emplace(file, start).first->second;
    if (start <= info.instruction_pointer && info.instruction_pointer < end) {
      return {signal, std::string(file), info.instruction_pointer - base};
    }
  }
  return {signal};
}

/// Not sent by a process, as when a handler raises it again.
bool was_raised_by_processor(pid_t task) {
  siginfo_t details{};
  return trace(PTRACE_GETSIGINFO, task, 0, reinterpret_cast<uintptr_t>(&details)) == 0 && details.si_code > 0;
}

}  // namespace

bool is_fault_signal(int signal) {
  return contains(std::array{SIGSEGV, SIGILL, SIGBUS, SIGFPE, SIGABRT, SIGTRAP, SIGSYS}, signal);
}

bool Tracer::attach(pid_t child) {
  constexpr uintptr_t options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK |
                                PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
  if (trace(PTRACE_SEIZE, child, 0, options) != 0) return false;
  trace(PTRACE_INTERRUPT, child);
  waitpid(child, nullptr, __WALL);
  SyscallInfo info{};
  const bool is_supported = read_syscall_info(child, info);
  own_architecture_ = info.architecture;
  trace(is_supported ? PTRACE_CONT : PTRACE_DETACH, child);
  return is_supported;
}

void Tracer::stop_at_paths() {
  constexpr size_t count = std::size(path_calls);
  std::array<sock_filter, count + 3> steps{};
  steps[0] = {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)};
  for (size_t i = 0; i < count; ++i) {
    steps[1 + i] = {BPF_JMP | BPF_JEQ | BPF_K, static_cast<uint8_t>(count - i), 0, path_calls[i].number};
  }
  steps[count + 1] = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
  steps[count + 2] = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_TRACE};
  const sock_fprog filter{steps.size(), steps.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

int Tracer::follow(pid_t child) {
  int child_status = 0;
  bool is_over = false;
  for (;;) {
    int status = 0;
    const pid_t task = waitpid(-1, &status, __WALL);
    if (task < 0 && errno == EINTR) continue;
    if (task < 0 && is_over) return child_status;
    if (task < 0) fail_errno("cannot wait for the trial");
    if (WIFSTOPPED(status)) {
      tasks_.insert(task);
      if (is_over) kill(task, SIGKILL);
      resume(task, status);
      continue;
    }
    note_end(task, status);
    if (task != child) continue;
    child_status = status;
    is_over = true;
    for (const pid_t left : tasks_) kill(left, SIGKILL);
    kill(-child, SIGKILL);
  }
}

void Tracer::resume(pid_t task, int status) {
  const int signal = WSTOPSIG(status);
  const int event = status >> 16;
  if (event == PTRACE_EVENT_SECCOMP) {
    trace(enter_call(task) ? PTRACE_SYSCALL : PTRACE_CONT, task);
  } else if (signal == (SIGTRAP | 0x80)) {
    leave_call(task);
    trace(PTRACE_CONT, task);
  } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
    trace(PTRACE_LISTEN, task);  // It was stopped as a job, and stays so.
  } else if (event != 0) {
    trace(PTRACE_CONT, task);
  } else {
    if (is_fault_signal(signal) && was_raised_by_processor(task)) last_raised_ = locate_fault(task, signal);
    trace(PTRACE_CONT, task, 0, static_cast<uintptr_t>(signal));
  }
}

/// Whether the call's result is wanted.
bool Tracer::enter_call(pid_t task) {
  SyscallInfo info{};
  if (!read_syscall_info(task, info) || info.architecture != own_architecture_) return false;
  const PathCall* call = std::ranges::find(path_calls, info.number_or_result, &PathCall::number);
  if (call == std::end(path_calls)) return false;
  std::string path = read_path_argument(task, info.arguments[call->path_argument]);
  if (path.empty()) return false;
  calls_[task] = {std::move(path),
                  {.was_opened = call->kind == PathCall::opens, .was_started = call->kind == PathCall::starts}};
  return true;
}

void Tracer::leave_call(pid_t task) {
  const auto call = calls_.extract(task);
  SyscallInfo info{};
  if (call.empty() || !read_syscall_info(task, info)) return;
  FileUse use = call.mapped().use;
  use.was_found = !contains(std::array<int64_t, 2>{-ENOENT, -ENOTDIR}, static_cast<int64_t>(info.number_or_result));
  if (use.was_started && info.number_or_result == 0 && starts_to_come_ > 0) {
    --starts_to_come_;
    files.clear();  // They were the wrapper's.
  }
  files[call.mapped().path] |= use;
  paths_seen_ = files.size();
}

void Tracer::note_end(pid_t task, int status) {
  tasks_.erase(task);
  calls_.erase(task);
  if (!WIFSIGNALED(status) || !is_fault_signal(WTERMSIG(status))) return;
  last_fault = last_raised_.signal == WTERMSIG(status) ? last_raised_ : Fault{WTERMSIG(status)};
}

}  // namespace truewheel
