#pragma once

#include <string>

#include "sdk/hot_symbols/sample.h"

namespace truewheel {

/// Streams the samples of perf.data, of `perf script` output or of folded stacks. Text may come from a pipe, and `-`
/// is the standard input.
void read_profile(const std::string& path, const SampleSink& sink);

}  // namespace truewheel
