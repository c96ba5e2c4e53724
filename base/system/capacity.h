// How much can run at once within the limits that the process was given: `ulimit -n`, `-u`, `-v` and `-d`, and a
// container's limits on memory and processes.
//
// A job is a thread that may also be running patchelf. It is counted as 8 descriptors, 2 processes and 64 MiB. So under
// `ulimit -v` of 1 GiB, `-j 64` runs 15 jobs. The output does not depend on the number.
#pragma once

#include <cstdint>
#include <optional>

namespace truewheel {

struct Capacity {
  unsigned jobs = 1;
  bool side_threads = false;  // Whether there is also room for the three threads that are not the pool's.
};

/// At most `wanted_jobs`, and at least one.
Capacity measure_capacity(unsigned wanted_jobs);

/// The lower of `ulimit -v` and `ulimit -d`, in bytes.
std::optional<uint64_t> address_space_limit();

/// Left alone, each thread reserves `ulimit -s` for its stack and 64 MiB for a heap of its own, and `ulimit -v` counts
/// both. Call it before any thread starts.
void keep_threads_small();

}  // namespace truewheel
