#pragma once

#include <string>
#include <vector>

namespace truewheel {

/// Becomes a program, as a shell's `exec` does, so that its streams, signals and exit status are the caller's to see.
/// `variables` ("NAME=value") override the environment, and a name without `/` is looked up on the resulting `PATH`.
[[noreturn]] void replace_process(std::vector<std::string> command, const std::vector<std::string>& variables);

}  // namespace truewheel
