// The changes to the environment that point a build at an SDK.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace truewheel {

/// Each is by the variable's name.
struct BuildEnvironment {
  std::map<std::string, std::string> set;
  /// A folder for the front or the end of a search path.
  std::map<std::string, std::string> prepend;
  std::map<std::string, std::string> append;
};

/// "NAME=value" for each variable that changes. No folder is put on a search path twice.
std::vector<std::string> changed_variables(const BuildEnvironment& environment);

}  // namespace truewheel
