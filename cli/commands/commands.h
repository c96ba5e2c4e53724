// Every command of the tool. Each is defined in the file or folder of its name.
#pragma once

#include "cli/parser/command.h"

namespace truewheel {

/// `truewheel` with all its subcommands.
Command root_command();

Command repair_command();
Command repair_wheel_command();
Command show_command();
Command lddtree_command();
Command check_command();
Command try_command();
Command doctor_command();
Command profile_command();
Command policies_command();
Command inject_command();
Command edit_command();
Command diff_command();
Command sdk_command();
Command index_command();
Command sysroot_command();
Command provides_command();
Command completion_command();
Command man_command();

}  // namespace truewheel
