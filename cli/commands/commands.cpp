#include "cli/commands/commands.h"

#include "cli/options/variables.h"

namespace truewheel {

Command root_command() {
  using namespace shared_variable;
  return {.name = "truewheel",
          .summary = "Make Linux wheels work on machines other than the one that built them.",
          .description = R"(
            truewheel copies the shared libraries that a Python wheel needs into it, gives it a manylinux or musllinux
            tag, and checks it before a release. It also edits and publishes finished wheels, and finds CUDA and ROCm
            for builds.

            Results go to standard output, and messages to standard error. A long option may be shortened to any
            prefix that is unambiguous. An option marked `[env: NAME]` takes its value from that variable when it is
            not given. `truewheel COMMAND --help` describes a command.)",
          .variables = {library_path,
                        source_date,
                        strip_programs,
                        temporary_folder,
                        {"NO_COLOR", "Any value switches off colour in messages."},
                        active_python,
                        proxies,
                        certificates,
                        store_keys,
                        store_region},
          .exit_statuses = {{"0", "The command succeeded."},
                            {"1", "It failed: something is missing or damaged, or a check found an error."},
                            {"2",
                             "It was refused: the usage is wrong, or the result would not be allowed, such as a tag "
                             "that the binaries do not qualify for."}},
          .examples = {{"Make the wheels of a build portable.", "truewheel repair -w wheelhouse dist/*.whl"},
                       {"Check them before a release.", "truewheel check wheelhouse/*.whl"}},
          .subcommands = {repair_command(), repair_wheel_command(), show_command(), lddtree_command(), check_command(),
                          try_command(), doctor_command(), profile_command(), policies_command(), inject_command(),
                          edit_command(), diff_command(), sdk_command(), index_command(), sysroot_command(),
                          provides_command(), completion_command(), man_command()}};
}

}  // namespace truewheel
