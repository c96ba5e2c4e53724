#include "base/system/input_watch.h"

#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/errors/error.h"

namespace truewheel {
namespace {

class WatchedInputs {
 public:
  void add(const std::string& path, const struct stat& status) {
    const std::scoped_lock lock(mutex_);
    first_seen_.try_emplace(path, status);
  }

  void remove(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    first_seen_.erase(path);
  }

  std::optional<struct stat> find(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    const auto found = first_seen_.find(path);
    return found == first_seen_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, struct stat> first_seen_;
};

WatchedInputs& watched_inputs() {
  static WatchedInputs inputs;
  return inputs;
}

bool same_time(const timespec& left, const timespec& right) {
  return left.tv_sec == right.tv_sec && left.tv_nsec == right.tv_nsec;
}

/// The inode's number alone decides nothing, since some network file systems do not keep it steady.
bool is_same_version(const struct stat& before, const struct stat& now) {
  if (before.st_size != now.st_size || !same_time(before.st_mtim, now.st_mtim)) return false;
  if (same_time(before.st_ctim, now.st_ctim)) return true;
  return before.st_ino == now.st_ino && (before.st_nlink != now.st_nlink || before.st_mode != now.st_mode ||
                                         before.st_uid != now.st_uid || before.st_gid != now.st_gid);
}

}  // namespace

void require_unchanged(const std::string& path) {
  const std::optional<struct stat> before = watched_inputs().find(path);
  if (!before) return;
  struct stat now{};
  if (stat(path.c_str(), &now) == 0 && is_same_version(*before, now)) return;
  fail("`{}` changed during the run; run the command again once nothing writes to it", path);
}

void watch_input(const std::string& path, const struct stat& status) {
  watched_inputs().add(path, status);
}

void forget_input(const std::string& path) {
  watched_inputs().remove(path);
}

}  // namespace truewheel
