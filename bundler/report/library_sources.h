// The libraries that a wheel's binaries need, by where each comes from. It takes the place of a tree that is too long:
//
//   Not found: libfoo.so.1, libbar.so.2
//   From torch: libc10.so, libtorch_cpu.so
//   From the system: libc.so.6, libm.so.6
#pragma once

#include <map>
#include <set>
#include <string>

#include "bundler/resolve/resolution.h"

namespace truewheel {

/// The names are those of DT_NEEDED. One that is answered in several ways is under each.
struct LibrarySources {
  std::set<std::string> missing;
  std::set<std::string> driver;
  std::set<std::string> unmet_optional;  // Missing or a driver's, but only `optional-members` need them.
  std::set<std::string> unreached;       // A member or a sibling's file, to which no search path leads.
  std::set<std::string> python;
  std::set<std::string> excluded;
  std::set<std::string> system;
  std::map<std::string, std::set<std::string>> by_distribution;
};

LibrarySources library_sources(const Resolution& resolution);

/// The wheel's largest binaries, and then the sources. However large the wheel is, this has a few dozen lines at most.
std::string library_summary(const Resolution& resolution, const LibrarySources& sources);

}  // namespace truewheel
