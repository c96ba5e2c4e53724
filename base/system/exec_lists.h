// The two lists that `execve` takes.
#pragma once

#include <string>
#include <vector>

namespace truewheel {

/// Keeps the variables as they are now for the programs that this one starts, whatever it then sets for itself.
void keep_environment_for_programs();

/// This process's variables, with `overrides` ("NAME=value") in place of those of the same name.
std::vector<std::string> environment_with(const std::vector<std::string>& overrides);

/// The result ends in a null pointer, and points into `texts`.
std::vector<char*> c_strings(std::vector<std::string>& texts);

}  // namespace truewheel
