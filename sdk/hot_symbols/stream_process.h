#pragma once

#include "base/bytes/byte_source.h"
#include "base/system/process.h"

namespace truewheel {

/// `run_process` for a program that prints more than memory holds: its output goes to `sink` as it comes. The program
/// is killed if `sink` fails.
ProcessResult stream_process(std::vector<std::string> command, const std::vector<std::string>& variables,
                             const ByteSink& sink);

}  // namespace truewheel
