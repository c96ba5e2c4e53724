// The subcommands of `sdk`.
#pragma once

#include "cli/parser/command.h"

namespace truewheel {

// gpu_sdks.cpp
Command sdk_cuda_command();
Command sdk_rocm_command();

// locating.cpp
Command sdk_library_command();
Command sdk_file_command();

// prioritized_text.cpp
Command sdk_hot_symbols_command();
Command sdk_order_command();
Command sdk_placed_command();

}  // namespace truewheel
