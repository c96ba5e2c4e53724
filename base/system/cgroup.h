// A container sees all of the host's cores and memory; what it may use is written in its cgroup.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace truewheel {

struct CgroupLimits {
  uint64_t cores = UINT64_MAX;
  uint64_t memory = UINT64_MAX;
};

/// The tightest limits on a process's group and its parents, in version 1 or 2.
/// `mount` is where cgroups are mounted and `membership` is the text of /proc/self/cgroup.
CgroupLimits read_cgroup_limits(const std::string& mount, std::string_view membership);

}  // namespace truewheel
