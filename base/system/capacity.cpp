#include "base/system/capacity.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "base/descriptors/descriptor.h"
#include "base/system/environment.h"

namespace truewheel {
namespace {

/// What a run needs of one resource.
struct Demand {
  uint64_t fixed;
  uint64_t per_job;

  uint64_t of(uint64_t jobs) const { return fixed + jobs * per_job; }
  uint64_t jobs_within(uint64_t amount) const { return (amount - std::min(amount, fixed)) / per_job; }
};

// The input, the output and the spool; and for each job a binary, its stripped copy and the pipes of patchelf.
constexpr Demand descriptor_demand{8, 8};
// The three side threads; and for each job a thread and a program. The first job's thread is `main`.
constexpr Demand process_demand{2, 2};
constexpr Demand memory_demand{64 << 20, 64 << 20};

constexpr size_t thread_stack_size = 2 << 20;
constexpr uint64_t address_space_per_heap = 512 << 20;

/// How many more threads or programs can start, counted no further than `enough`. `ulimit -u` covers all of the user's
/// processes and a container's limit all of its own, so the only way to know is to try.
/// The threads are not `std::thread`s, each of which would be given a heap of its own when it frees its state.
size_t free_process_slots(size_t enough) {
  const auto pass = [](void* gate) -> void* {
    const std::scoped_lock passing(*static_cast<std::mutex*>(gate));
    return nullptr;
  };
  std::mutex gate;
  std::vector<pthread_t> threads(enough);
  size_t started = 0;
  {
    const std::scoped_lock closed(gate);
    while (started < enough && pthread_create(&threads[started], nullptr, pass, &gate) == 0) ++started;
  }
  for (size_t i = 0; i < started; ++i) pthread_join(threads[i], nullptr);
  return started;
}

}  // namespace

Capacity measure_capacity(unsigned wanted_jobs) {
  uint64_t jobs = wanted_jobs;
  const auto fit = [&](const Demand& demand, uint64_t amount) {
    jobs = std::max<uint64_t>(std::min(jobs, demand.jobs_within(amount)), 1);
  };
  fit(memory_demand, std::min(usable_memory(), address_space_limit().value_or(UINT64_MAX)));
  fit(descriptor_demand, free_descriptors(descriptor_demand.of(jobs)));
  const size_t slots = free_process_slots(process_demand.of(jobs));
  fit(process_demand, slots);
  return {static_cast<unsigned>(jobs), slots >= process_demand.of(1)};
}

std::optional<uint64_t> address_space_limit() {
  rlim_t lowest = RLIM_INFINITY;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) lowest = std::min(lowest, limit.rlim_cur);
  }
  return lowest == RLIM_INFINITY ? std::nullopt : std::optional<uint64_t>(lowest);
}

void keep_threads_small() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, thread_stack_size);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
#ifdef M_ARENA_MAX
  if (const std::optional<uint64_t> limit = address_space_limit()) {
    mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<uint64_t>(*limit / address_space_per_heap, 1, 1024)));
  }
#endif
}

}  // namespace truewheel
