#pragma once

#include <string>

#include "bundler/report/show.h"

namespace truewheel {

/// Prints the report, and logs its warnings. In JSON, a failure is printed too before it is thrown.
void show_wheel(const std::string& path, const ShowOptions& options);

}  // namespace truewheel
