// The subcommands of `index`. Each is defined in the file of its name.
#pragma once

#include "cli/parser/command.h"

namespace truewheel {

Command index_list_command();
Command index_links_command();
Command index_fetch_command();
Command index_publish_command();
Command index_pages_command();
Command index_hotfix_command();

}  // namespace truewheel
