// One pool of threads runs every `parallel_for`, and loops may nest.
//
// For example, a repair loops over members (depth 1), and compressing one member loops over its chunks (depth 2). With
// two threads and the members `libtorch.so` and `a.py`, each thread starts one. The second soon has no member left to
// start, so it takes chunks of `libtorch.so`, and both cores stay busy to the end.
//
// Why nesting cannot deadlock:
//   1. The caller of a loop runs that loop's tasks itself, so a loop never waits for a free worker.
//   2. Once all its tasks are started, the caller waits only for tasks that other threads are running.
//   3. While it waits it takes only tasks of deeper loops. A shallower task could be long, or could need a lock that
//      the waiting caller holds further up its own stack.
// So a thread only ever waits for work that is running and is at least as deep as its own, and the deepest can finish.
#include "base/system/parallel.h"

#include <algorithm>
#include <exception>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/log/log.h"
#include "base/system/capacity.h"
#include "base/system/environment.h"

namespace truewheel {
namespace {

struct Loop {
  const std::function<void(size_t)>& task;
  size_t count;
  int depth;
  size_t next = 0;
  size_t running = 0;
  size_t failed_index = SIZE_MAX;
  std::exception_ptr error;

  bool has_more() const { return next < count && !error; }
};

thread_local int loop_depth = 0;

class WorkerPool {
 public:
  void set_jobs(unsigned jobs) {
    const std::scoped_lock lock(mutex_);
    wanted_jobs_ = jobs;
    capacity_.reset();
  }

  bool allows_side_threads() {
    const std::scoped_lock lock(mutex_);
    return capacity().side_threads;
  }

  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    start_workers(loop.count);
    loops_.push_back(&loop);
    changed_.notify_all();
    while (loop.has_more() || loop.running > 0) {
      run_one(loop.has_more() ? &loop : loop_with_work(loop.depth), lock);
    }
    std::erase(loops_, &loop);
  }

 private:
  Capacity& capacity() {
    if (capacity_) return *capacity_;
    const unsigned wanted = wanted_jobs_ == 0 ? usable_cores() : wanted_jobs_;
    Capacity& measured = capacity_.emplace(measure_capacity(wanted));
    if (measured.jobs < wanted) log_debug("the process's limits leave room for {} of {} jobs", measured.jobs, wanted);
    return measured;
  }

  void start_workers(size_t tasks) {
    for (size_t wanted = tasks - 1; wanted > 0 && workers_ + 1 < capacity().jobs; --wanted) {
      try {
        std::thread([this] {
          std::unique_lock lock(mutex_);
          while (true) run_one(loop_with_work(0), lock);
        }).detach();
        ++workers_;
      } catch (const std::system_error&) {
        capacity().jobs = workers_ + 1;  // Other processes have taken the room; carry on with those there are.
      }
    }
  }

  /// The outermost loop below `depth` that has a task to start: big tasks first, their pieces when none is left.
  Loop* loop_with_work(int depth) const {
    Loop* best = nullptr;
    for (Loop* loop : loops_) {
      if (loop->depth > depth && loop->has_more() && (best == nullptr || loop->depth < best->depth)) best = loop;
    }
    return best;
  }

  /// Runs the next task of `loop` without the lock. With no loop, sleeps until something changes.
  void run_one(Loop* loop, std::unique_lock<std::mutex>& lock) {
    if (loop == nullptr) {
      changed_.wait(lock);
      return;
    }
    const size_t index = loop->next++;
    ++loop->running;
    lock.unlock();
    std::exception_ptr error;
    const int outer_depth = std::exchange(loop_depth, loop->depth);
    try {
      loop->task(index);
    } catch (...) {
      error = std::current_exception();
    }
    loop_depth = outer_depth;
    lock.lock();
    if (error && index < loop->failed_index) {
      loop->failed_index = index;
      loop->error = std::move(error);
    }
    --loop->running;
    if (loop->running == 0 && !loop->has_more()) changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Loop*> loops_;
  unsigned wanted_jobs_ = 0;
  std::optional<Capacity> capacity_;
  unsigned workers_ = 0;
};

WorkerPool& worker_pool() {
  static auto* const pool = new WorkerPool;  // Never destroyed: its threads outlive `main`.
  return *pool;
}

}  // namespace

void set_job_count(unsigned jobs) {
  worker_pool().set_jobs(jobs);
}

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  if (count == 0) return;
  Loop loop{task, count, loop_depth + 1};
  worker_pool().run(loop);
  if (loop.error) std::rethrow_exception(loop.error);
}

std::launch side_thread_policy() {
  return worker_pool().allows_side_threads() ? std::launch::async | std::launch::deferred : std::launch::deferred;
}

void Budget::spend(uint64_t share, const std::function<void()>& work) {
  {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [&] { return in_use_ == 0 || in_use_ + share <= total_; });
    in_use_ += share;
  }
  const auto release = [&] {
    const std::scoped_lock lock(mutex_);
    in_use_ -= share;
    released_.notify_all();
  };
  try {
    work();
  } catch (...) {
    release();
    throw;
  }
  release();
}

}  // namespace truewheel
