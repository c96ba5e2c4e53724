// Loads a wheel's binaries as the dynamic loader would, and decides who supplies each need.
//
// Each extension module, program and plugin is loaded on its own, breadth first. A helper library is judged where it is
// loaded, since it may rely on a search path that it inherits or on a library that is already there.
#pragma once

#include "bundler/machine/system_libraries.h"
#include "bundler/policy/target.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

struct ResolveRules {
  Target target;
  /// Null follows every need as `ldd` does, libc included.
  const Policy* policy;
  const Manifest& manifest;
  /// Null keeps to the wheel: nothing of this machine is looked at.
  SystemLibraries* system;
};

/// The members that run on the target.
std::vector<Binary> binaries_of(const WheelContents& wheel, const Target& target);

/// The result points into the arguments' ELF facts and manifest.
Resolution resolve(std::vector<Binary> binaries, const ResolveRules& rules);

}  // namespace truewheel
