// What every kind of profile comes down to.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace truewheel {

struct Frame {
  std::string symbol;  // As the profiler spells it, without an offset; "" when it has no name for the place.
  std::string file;    // The library or program; "" when the profile does not say.
  /// The name is from debug information, and may have lost its namespaces and classes.
  bool may_lack_scopes = false;

  bool operator==(const Frame&) const = default;
};

struct Sample {
  std::vector<Frame> frames;  // The running function, and then its callers.
  std::string event;          // Weights of different events cannot be compared.
  double weight = 1;
  double count = 1;  // How many samples it stands for.
};

using SampleSink = std::function<void(const Sample&)>;

}  // namespace truewheel
