// The libraries that others are known to open at run time. The table is companions.txt.
#pragma once

#include <string>
#include <vector>

namespace truewheel {

struct Companion {
  enum class Rule { always, present, named };

  std::string glob;
  Rule rule = Rule::always;
};

/// For a SONAME, which may have a repair's hash in it.
std::vector<Companion> companions_of(const std::string& soname);

}  // namespace truewheel
