#include "base/system/environment.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/system/cgroup.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

std::string program_name;

const CgroupLimits& own_limits() {
  static const CgroupLimits limits =
      read_cgroup_limits("/sys/fs/cgroup", read_file_if_present("/proc/self/cgroup").value_or(""));
  return limits;
}

}  // namespace

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void set_program_name(const std::string& name) {
  program_name = name;
}

std::string executable_path() {
  if (auto path = real_path("/proc/self/exe")) return *path;
  const std::string started = has_text(program_name, "/") ? program_name : find_program(program_name).value_or("");
  if (auto path = real_path(started)) return *path;
  fail("cannot tell where the truewheel executable is");
}

std::optional<std::string> find_program(const std::string& name) {
  for (const std::string& folder : split(environment_variable("PATH").value_or("/usr/bin:/bin"), ':')) {
    std::string path = join_path(folder.empty() ? "." : folder, name);
    if (is_file(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

unsigned usable_cores() {
  cpu_set_t set;
  const long cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<unsigned>(std::min<uint64_t>(std::max(cores, 1L), own_limits().cores));
}

uint64_t usable_memory() {
  const auto installed = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  return std::min(installed, own_limits().memory);
}

}  // namespace truewheel
