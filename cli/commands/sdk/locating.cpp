#include "base/log/log.h"
#include "cli/commands/sdk/subcommands.h"
#include "cli/options/build_target.h"
#include "cli/options/variables.h"
#include "sdk/declared/locate.h"

namespace truewheel {
namespace {

namespace locating_flag {
constexpr RequiredValue library{"NAME_OR_PATH", "", "The library's soname, or its path."};
constexpr ValueList search{"--search", "DIR", "Look in this folder first."};
constexpr RequiredValue file{"PATH", "", "The file or folder."};
}  // namespace locating_flag

ExitStatus run_sdk_library(const Arguments& arguments) {
  SystemLibraries system = build_target(arguments);
  print_data(locate_library(arguments[locating_flag::library], arguments[locating_flag::search], system));
  return ExitStatus::done;
}

ExitStatus run_sdk_file(const Arguments& arguments) {
  print_data(locate_file(arguments[locating_flag::file], build_target(arguments)));
  return ExitStatus::done;
}

}  // namespace

Command sdk_library_command() {
  return {.name = "library",
          .summary = "Find a shared library as a repair would.",
          .description = R"(
            The CMake package runs this for each declared library, so that a missing one stops the build before it
            starts. The library's `path`, `real_path` and `soname` are printed as JSON. If it is not found, the error
            lists the places that were searched.)",
          .options = concat({{locating_flag::library, locating_flag::search}, build_target_options()}),
          .variables = {shared_variable::library_path},
          .examples = {{"Find libnuma.", "truewheel sdk library libnuma.so.1"}},
          .run = run_sdk_library};
}

Command sdk_file_command() {
  return {.name = "file",
          .summary = "Find a file or folder as a repair would.",
          .description = R"(
            The CMake package runs this for each declared file. Its `path` and `real_path` are printed as JSON. It is
            an error if the file is missing, or is or holds a binary for another architecture.)",
          .options = concat({{locating_flag::file}, build_target_options()}),
          .examples = {{"Find a program that a cross build will ship.",
                        "truewheel sdk file /usr/local/cuda/bin/ptxas --arch aarch64 --sysroot aarch64-root"}},
          .run = run_sdk_file};
}

}  // namespace truewheel
