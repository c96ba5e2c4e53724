#include "cli/commands/commands.h"
#include "cli/commands/sdk/subcommands.h"

namespace truewheel {

Command sdk_command() {
  return {.name = "sdk",
          .summary = "Find CUDA, ROCm and other dependencies for a build.",
          .description = R"(
            These commands serve a build, before there is a wheel. truewheel's CMake package runs most of them for
            you, and any other build system can run them too.

            `hot-symbols`, `order` and `placed` are the steps of linking a library with its most used functions side
            by side, so that less of it is read into memory.)",
          .examples = {{"Show which CUDA a build would get.", "truewheel sdk cuda"},
                       {"Build a wheel with it.", "truewheel sdk cuda -- pip wheel ."}},
          .subcommands = {sdk_cuda_command(), sdk_rocm_command(), sdk_library_command(), sdk_file_command(),
                          sdk_hot_symbols_command(), sdk_order_command(), sdk_placed_command()}};
}

}  // namespace truewheel
