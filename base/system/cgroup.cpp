#include "base/system/cgroup.h"

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

void tighten_from(const std::string& group, CgroupLimits& limits) {
  const auto text = [&](const char* file) { return read_file_if_present(join_path(group, file)).value_or(""); };
  for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
    limits.memory = std::min(limits.memory, parse_unsigned(trim(text(file))).value_or(UINT64_MAX));
  }
  const auto cpu = split_list(text("cpu.max") + text("cpu.cfs_quota_us") + text("cpu.cfs_period_us"), " \n");
  if (cpu.size() != 2) return;
  const uint64_t quota = parse_unsigned(cpu[0]).value_or(0);
  const uint64_t period = parse_unsigned(cpu[1]).value_or(0);
  if (quota > 0 && period > 0) limits.cores = std::min(limits.cores, (quota + period - 1) / period);
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& mount, std::string_view membership) {
  CgroupLimits limits;
  for (const std::string_view line : split_lines(membership)) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() != 3 || !fields[2].starts_with('/')) continue;
    const std::vector<std::string> controllers = split_list(fields[1], ",");
    if (!controllers.empty() && !contains(controllers, "cpu") && !contains(controllers, "memory")) continue;
    for (std::string group = fields[2];; group = folder_of(group)) {
      tighten_from(join_path(mount, fields[1]) + group, limits);
      if (group == "/") break;
    }
  }
  return limits;
}

}  // namespace truewheel
