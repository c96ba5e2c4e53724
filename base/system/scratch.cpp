#include "base/system/scratch.h"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "base/system/environment.h"
#include "base/text/posix_path.h"

namespace truewheel {
namespace {

struct InterruptActions {
  std::mutex mutex;
  std::map<uint64_t, std::function<void()>, std::greater<>> by_id;
  uint64_t next_id = 0;
};

InterruptActions& interrupt_actions() {
  static auto* const actions = new InterruptActions;  // Never destroyed: the signal thread outlives `main`.
  return *actions;
}

void await_interrupt(sigset_t signals) {
  int number = 0;
  sigwait(&signals, &number);
  // The lock is never released, so other threads stop where they would make or commit a file.
  interrupt_actions().mutex.lock();
  for (const auto& [id, action] : interrupt_actions().by_id) action();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  raise(number);
  _exit(128 + number);  // Process 1 of a container is not ended by its own signal.
}

std::string random_name() {
  std::random_device random;
  return fmt::format("truewheel-{:08x}{:08x}", random(), random());
}

std::string scratch_path(const std::string& parent) {
  if (!parent.empty()) return join_path(absolute_path(parent), "." + random_name());
  return join_path(absolute_path(environment_variable("TMPDIR").value_or("/tmp")), random_name());
}

}  // namespace

void handle_interrupts() {
  // A closed pipe and a file size limit are then write errors like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction current{};
    sigaction(number, nullptr, &current);
    if (current.sa_handler != SIG_IGN) sigaddset(&signals, number);  // Respect `nohup`.
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(await_interrupt, signals).detach();
}

OnInterrupt::OnInterrupt(std::function<void()> action) {
  InterruptActions& actions = interrupt_actions();
  const std::scoped_lock lock(actions.mutex);
  id_ = actions.next_id++;
  actions.by_id.emplace(id_, std::move(action));
}

OnInterrupt::~OnInterrupt() {
  const std::scoped_lock lock(interrupt_actions().mutex);
  interrupt_actions().by_id.erase(id_);
}

ScratchFolder::ScratchFolder(const std::string& parent)
    : path_(scratch_path(parent)), cleanup_([this] { remove_tree(path_); }) {
  const std::scoped_lock lock(interrupt_actions().mutex);
  if (mkdir(path_.c_str(), 0700) != 0) fail_errno("cannot create a scratch folder in `" + folder_of(path_) + "`");
}

ScratchFolder::~ScratchFolder() {
  remove_tree(path_);
}

std::string ScratchFolder::new_path() {
  return join_path(path_, std::to_string(paths_given_++));
}

PendingFile::PendingFile(std::string destination)
    : destination_(std::move(destination)),
      path_(join_path(folder_of(destination_), "." + random_name() + ".part")),
      cleanup_([this] { unlink(path_.c_str()); }),
      file_(with_context("cannot write `" + destination_ + "`", [this] {
        const std::scoped_lock lock(interrupt_actions().mutex);
        return File::create(path_);
      })) {}

PendingFile::~PendingFile() {
  unlink(path_.c_str());
}

void PendingFile::commit() {
  file_.close();
  const std::scoped_lock lock(interrupt_actions().mutex);
  if (rename(path_.c_str(), destination_.c_str()) != 0) fail_errno("cannot write `" + destination_ + "`");
}

void write_file_atomically(const std::string& path, std::string_view bytes) {
  PendingFile pending(path);
  pending.file().append(bytes);
  pending.commit();
}

void write_output_file(const std::string& path, std::string_view bytes) {
  const bool is_special = path.starts_with("/dev/") || path.starts_with("/proc/")
                              ? !path.starts_with("/dev/shm/")
                              : access(path.c_str(), F_OK) == 0 && !is_file(path);
  if (!is_special) {
    make_folders(folder_of(path));
    write_file_atomically(real_path(path).value_or(path), bytes);
    return;
  }
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(path.c_str(), "abe"), std::fclose);
  if (!stream || std::fwrite(bytes.data(), 1, bytes.size(), stream.get()) != bytes.size() ||
      std::fflush(stream.get()) != 0) {
    fail_errno("cannot write `" + path + "`");
  }
}

void remove_tree(const std::string& path) noexcept {
  // During an interrupt, other threads may still be adding files.
  for (int attempt = 0; attempt < 20; ++attempt) {
    std::error_code error;
    std::filesystem::remove_all(path, error);
    if (!error) return;
  }
}

}  // namespace truewheel
