#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <future>
#include <mutex>

namespace truewheel {

/// How many threads `parallel_for` may use. The default is `usable_cores()`. It uses fewer where the
/// process's limits leave no room for that many.
void set_job_count(unsigned jobs);

/// Calls `task(0)` to `task(count - 1)`, started in that order. Calls may nest: a thread with nothing left to start
/// helps with the inner loops of the others, so one huge member keeps every core busy.
/// Once a task throws no more are started, and the error of the lowest index is rethrown.
void parallel_for(size_t count, const std::function<void(size_t)>& task);

/// The policy for `std::async`: a thread of its own, or else, where that would take the last room for a program, the
/// thread that asks for the result.
std::launch side_thread_policy();

/// Makes work wait until its share of some amount, such as memory, is free. A share over the total runs alone.
class Budget {
 public:
  explicit Budget(uint64_t total) : total_(total) {}
  void spend(uint64_t share, const std::function<void()>& work);

 private:
  std::mutex mutex_;
  std::condition_variable released_;
  uint64_t total_;
  uint64_t in_use_ = 0;
};

}  // namespace truewheel
