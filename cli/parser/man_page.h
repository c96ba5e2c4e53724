#pragma once

#include <string>

#include "cli/parser/command.h"

namespace truewheel {

/// The help of `root` and of every command below it, as one page of man(7). It has no date, so every build of a
/// version gives the same bytes.
std::string man_page(const Command& root);

}  // namespace truewheel
