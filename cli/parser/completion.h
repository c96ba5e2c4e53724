#pragma once

#include <string>

#include "cli/parser/command.h"

namespace truewheel {

enum class Shell { bash, zsh, fish };

std::string completion_script(const Command& root, Shell shell);

}  // namespace truewheel
