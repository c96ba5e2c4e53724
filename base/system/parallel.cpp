#include "base/system/parallel.h"

#include <algorithm>
#include <exception>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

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
    jobs_ = jobs;
  }

  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    start_workers(loop.count);
    loops_.push_back(&loop);
    changed_.notify_all();
    while (loop.has_more() || loop.running > 0) {
      // While it waits, the caller takes only deeper work: that is short, and cannot be waiting for this loop.
      run_one(loop.has_more() ? &loop : loop_with_work(loop.depth), lock);
    }
    std::erase(loops_, &loop);
  }

 private:
  void start_workers(size_t tasks) {
    if (jobs_ == 0) jobs_ = usable_cores();
    for (size_t wanted = tasks - 1; wanted > 0 && workers_ + 1 < jobs_; --wanted) {
      try {
        std::thread([this] {
          std::unique_lock lock(mutex_);
          while (true) run_one(loop_with_work(0), lock);
        }).detach();
        ++workers_;
      } catch (const std::system_error&) {
        jobs_ = workers_ + 1;  // The container allows no more threads; carry on with those there are.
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

  void run_one(Loop* loop, std::unique_lock<std::mutex>& lock) {
    if (loop == nullptr) return changed_.wait(lock);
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
    if (--loop->running == 0 && !loop->has_more()) changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Loop*> loops_;
  unsigned jobs_ = 0;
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
