#pragma once

#include <string>

#include "base/text/output_format.h"

namespace truewheel {

/// Every policy: its names, and in JSON what it allows too.
std::string policy_list(OutputFormat format);

}  // namespace truewheel
