// Folded stacks, the input of flame graphs: the frames from the outermost in, and how often they were seen.
//
//   python;main;ns::f;clear_page_[k] 12                      stackcollapse-perf
//   <module> (a.py:3);run (libx.so);ns::f (x.cpp:13) 12      py-spy record --native --format raw
#pragma once

#include <optional>
#include <string_view>

#include "sdk/hot_symbols/sample.h"

namespace truewheel {

/// Nothing unless the line ends in a count. Frames that cannot be a library's function are left out: those of the
/// kernel, of a JIT and of Python, and inlined ones.
std::optional<Sample> parse_folded_stack(std::string_view line);

}  // namespace truewheel
