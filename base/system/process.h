#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes/byte_source.h"

namespace truewheel {

struct ProcessResult {
  int status = 0;  // The exit status, or 128 plus the signal.
  std::string output;
  std::string errors;

  bool succeeded() const { return status == 0; }
  /// "exited with status 1: <its stderr>" or "was killed by signal 9".
  std::string describe_failure() const;
};

/// Runs a program, with no shell and no standard input, and waits for it. A name without `/` is looked up on `PATH`.
/// `variables` ("NAME=value") override the environment. Fails only when the program cannot be started, or
/// passes the `limit`: it is then killed.
ProcessResult run_process(const std::vector<std::string>& command, const std::vector<std::string>& variables = {},
                          std::optional<std::chrono::seconds> limit = std::nullopt);

/// The same for a program that prints more than memory holds: its output goes to `sink` as it comes. The program is
/// killed if `sink` fails.
ProcessResult stream_process(const std::vector<std::string>& command, const std::vector<std::string>& variables,
                             const ByteSink& sink, std::optional<std::chrono::seconds> limit = std::nullopt);

}  // namespace truewheel
