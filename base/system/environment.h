// What the process knows about itself and the machine it may use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace truewheel {

/// Nothing when the variable is unset or empty.
std::optional<std::string> environment_variable(const std::string& name);

/// Remembers argv[0], which locates the executable where /proc is not mounted.
void set_program_name(const std::string& name);
/// This executable, with symlinks resolved.
std::string executable_path();
/// The first executable file of that name on `PATH`.
std::optional<std::string> find_program(const std::string& name);

/// Cores and memory within the affinity mask and the container's cgroup limits.
unsigned usable_cores();
uint64_t usable_memory();

}  // namespace truewheel
