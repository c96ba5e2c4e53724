#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

/// `{distribution}-{version}[-{build}]-{python}-{abi}-{platform}.whl`, each part spelled as it was given.
struct WheelName {
  std::string distribution;
  std::string version;
  std::string build;
  std::vector<std::string> pythons;
  std::vector<std::string> abis;
  std::vector<std::string> platforms;

  /// Fails when new tags or a label have made it too long for a file.
  std::string file_name() const;
  /// Every `python-abi-platform` combination, as WHEEL lists them.
  std::vector<std::string> tags() const;
};

/// Fails on a name that is not a wheel's.
WheelName parse_wheel_name(std::string_view file_name);

}  // namespace truewheel
