// How a wheel, as it is, fares under each policy.
#pragma once

#include <algorithm>
#include <deque>
#include <map>

#include "bundler/machine/system_libraries.h"
#include "bundler/resolve/violations.h"

namespace truewheel {

struct PolicyResult {
  const Policy* policy;
  const Resolution* resolution;
  std::vector<Violation> violations;
  std::map<std::string, std::string> external;  // Each library it lacks, with its path on this machine or "".

  bool has(Violation::Kind kind) const {
    return std::ranges::find(violations, kind, &Violation::kind) != violations.end();
  }
  bool is_met() const { return violations.empty() && external.empty(); }
};

struct PolicyResults {
  std::deque<Resolution> resolutions;   // One for each distinct list of allowed libraries.
  std::vector<PolicyResult> by_policy;  // The most compatible first.
  std::string fallback_tag;

  template <typename Test>
  const PolicyResult* first(const Test& test) const {
    const auto found = std::ranges::find_if(by_policy, test);
    return found == by_policy.end() ? nullptr : &*found;
  }
  std::string tag_of(const PolicyResult* result) const {
    return result != nullptr ? result->policy->name : fallback_tag;
  }
};

PolicyResults evaluate_policies(const WheelContents& wheel, const MemberAccess& access, const Target& target,
                                const Manifest& manifest, SystemLibraries& system, bool check_isa);

}  // namespace truewheel
