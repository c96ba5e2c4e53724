// A profile as text, of any length: it is cut into lines as it comes, and its first lines tell which kind it is.
#pragma once

#include <cstdint>
#include <string_view>

#include "sdk/hot_symbols/perf_script.h"

namespace truewheel {

constexpr size_t max_profile_line = 64 << 20;

class ProfileText {
 public:
  enum class Kind { unknown, perf_script, folded };

  explicit ProfileText(const SampleSink& sink, Kind kind = Kind::unknown) : sink_(sink), perf_(sink), kind_(kind) {}

  /// Takes the text in pieces that may end anywhere.
  void feed(std::string_view piece);
  void finish();

 private:
  void end_line();
  void settle(Kind kind);
  void read_line(std::string_view line);

  SampleSink sink_;
  PerfScriptReader perf_;
  Kind kind_;
  std::string line_;
  bool after_carriage_return_ = false;
  std::vector<std::string> held_;  // The lines that came while the kind was unknown.
  size_t held_bytes_ = 0;
  uint64_t lines_read_ = 0;
};

}  // namespace truewheel
