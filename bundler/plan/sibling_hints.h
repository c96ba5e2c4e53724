// Advice for a repair that misses, or is about to bundle, a library that belongs to another wheel.
//
// A torch extension needs `libtorch_cpu.so`. Pointing LD_LIBRARY_PATH at it would bundle gigabytes and load a second
// torch, where the answer is `--site-packages`. The owner is looked for among the given distributions, around the
// library's file, and in the active environment. That changes only messages, never the wheel.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bundler/resolve/required.h"

namespace truewheel {

class SiblingHints {
 public:
  /// It refers to both arguments.
  SiblingHints(const WheelContents& wheel, const std::optional<std::vector<Distribution>>& given)
      : wheel_(wheel), given_(given) {}

  // Each gives sentences that name the owner and not the library, so that one hint serves all of an owner's.

  std::optional<std::string> for_missing(const std::string& name);
  /// Only where the wheel requires the owner, or that is torch. `source` is the library's file.
  std::optional<std::string> for_bundled(const std::string& name, const std::string& source);

 private:
  struct Site {
    std::string folder;  // Empty for the given distributions.
    std::vector<Distribution> distributions;
    std::vector<RequiredDistribution> required;
  };

  const Site& site_at(const std::string& folder);
  std::vector<const Site*> sites_to_search(const std::string& source);
  std::optional<std::string> hint_for(const std::string& name, const std::string& source, bool required_only);

  const WheelContents& wheel_;
  const std::optional<std::vector<Distribution>>& given_;
  std::optional<std::vector<std::string>> active_folders_;
  std::map<std::string, Site> sites_;
};

}  // namespace truewheel
