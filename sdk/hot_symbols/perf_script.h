// The text that `perf script` prints. It has no grammar: `-F` chooses the fields, and two of them may hold spaces.
//
//   my prog 2237 [001] 44004.614963:     250000 cpu-clock:      7fc3f8029720 ns::f+0x30 (/lib/libx.so)
//   comm    tid  cpu   time              period event           ip           sym        dso
//
// With a call graph that line stops before `ip`. A line for each frame follows, the innermost first and each after a
// tab, and then an empty one. Only `ip` and `sym` are needed. Lines of other kinds, such as `srcline`, are passed over.
#pragma once

#include <string_view>

#include "sdk/hot_symbols/sample.h"

namespace truewheel {

/// Whether the line has an address and a symbol after it.
bool has_perf_frame(std::string_view line);

class PerfScriptReader {
 public:
  explicit PerfScriptReader(SampleSink sink) : sink_(std::move(sink)) {}

  void read_line(std::string_view line);
  void end_sample();

 private:
  void add_to_stack(std::string_view line);

  SampleSink sink_;
  std::string heading_;  // The sample's first line.
  Sample sample_;        // It has frames once a stack has begun.
  std::string last_address_;
};

}  // namespace truewheel
