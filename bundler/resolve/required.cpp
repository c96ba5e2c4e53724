#include "bundler/resolve/required.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/resolve/installations.h"
#include "formats/python/site_packages.h"
#include "formats/python/specifier.h"

namespace truewheel {
namespace {

std::string named_with_version(const Distribution& distribution) {
  return fmt::format("`{}` {}", distribution.name, distribution.version);
}

/// Empty when the requirement allows it. `requirer` is null for the wheel.
std::string version_conflict(const Requirement& requirement, const Distribution* requirer, const Distribution& found) {
  if (specifier_allows(requirement.specifier, found.version)) return "";
  return fmt::format("{} requires `{}{}`, which {} does not meet",
                     requirer == nullptr ? "the wheel" : named_with_version(*requirer), requirement.name,
                     requirement.specifier, named_with_version(found));
}

class RequirementWalker {
 public:
  RequirementWalker(const WheelContents& wheel, const std::vector<Distribution>& installed, OwnExtras extras)
      : own_name_(normal_name(wheel.name.distribution)),
        own_requirements_(requirements_of(Metadata(wheel.metadata))),
        installed_(installed),
        extras_(extras) {}

  std::vector<RequiredDistribution> required_in(const Installation& installation) {
    variables_ = installation.variables;
    refusals_.clear();
    const std::vector<RequiredDistribution> found = walk();
    // One requirement may refuse a distribution that an earlier one allowed, and that was followed.
    return refusals_.empty() ? found : walk();
  }

  /// Whether it had, in some installation so far, a requirement that applies and is not at hand.
  bool lacks_a_requirement(const Distribution& distribution) const { return lacking_.contains(&distribution); }

 private:
  /// A distribution with one of its extras, or with none.
  struct Step {
    RequiredDistribution to;
    std::string extra;
    bool is_certain = true;  // No open marker lies on the way.
  };

  std::vector<RequiredDistribution> walk() {
    std::vector<RequiredDistribution> found;
    std::set<std::pair<const Distribution*, std::string>> seen;
    for (const Requirement& requirement : own_requirements_) follow(requirement, {});
    while (!allowed_.empty() || !conflicting_.empty()) {
      std::deque<Step>& queue = allowed_.empty() ? conflicting_ : allowed_;
      const Step step = std::move(queue.front());
      queue.pop_front();
      if (!seen.emplace(step.to.distribution, step.extra).second) continue;
      if (step.extra.empty()) found.push_back(step.to);
      for (const Requirement& requirement : step.to.distribution->requirements()) follow(requirement, step);
    }
    return found;
  }

  void follow(const Requirement& requirement, const Step& from) {
    if (requirement.name == own_name_) return;
    const auto found = std::ranges::find(installed_, requirement.name, &Distribution::name);
    if (found == installed_.end()) {
      const Distribution* requirer = from.to.distribution;
      const bool is_given_wheel = requirer != nullptr && !requirer->is_installed;
      if (is_given_wheel && truth_at(requirement, from) != Truth::no) lacking_.insert(requirer);
      return;
    }
    const Truth applies = truth_at(requirement, from);
    if (applies == Truth::no) return;

    Step step{{&*found, via_through(from), from.to.conflict}, "", from.is_certain && applies == Truth::yes};
    std::string& conflict = step.to.conflict;
    if (conflict.empty()) {
      conflict = version_conflict(requirement, from.to.distribution, *found);
      if (!conflict.empty() && step.is_certain) refusals_.emplace(&*found, conflict);
      if (refusals_.contains(&*found)) conflict = refusals_.at(&*found);
    }
    std::deque<Step>& queue = conflict.empty() ? allowed_ : conflicting_;
    queue.push_back(step);
    for (const std::string& extra : requirement.extras) queue.push_back({step.to, extra, step.is_certain});
  }

  static std::string via_through(const Step& step) {
    if (step.to.distribution == nullptr || !step.to.via.empty()) return step.to.via;
    return step.to.distribution->name + (step.extra.empty() ? "" : "[" + step.extra + "]");
  }

  /// Most markers are the same to every installation, and a meta-package has scores of long ones.
  Truth truth_at(const Requirement& requirement, const Step& step) {
    if (requirement.marker.empty()) return Truth::yes;
    const auto [known, is_new] = truths_.try_emplace({&requirement, step.extra});
    if (!is_new && !has_text(requirement.marker, "python")) return known->second;
    variables_["extra"] = {step.extra};
    if (step.to.distribution == nullptr && extras_ == OwnExtras::any) variables_.erase("extra");
    known->second = evaluate_marker(requirement.marker, variables_);
    return known->second;
  }

  const std::string own_name_;
  const std::vector<Requirement> own_requirements_;
  const std::vector<Distribution>& installed_;
  const OwnExtras extras_;
  std::map<std::pair<const Requirement*, std::string>, Truth> truths_;
  std::set<const Distribution*> lacking_;

  MarkerVariables variables_;
  std::map<const Distribution*, std::string> refusals_;
  std::deque<Step> allowed_;
  std::deque<Step> conflicting_;  // Followed last, so that any way without a conflict wins.
};

}  // namespace

std::vector<RequiredDistribution> required_distributions(const WheelContents& wheel,
                                                         const std::vector<Distribution>& installed, OwnExtras extras) {
  RequirementWalker walker(wheel, installed, extras);
  std::vector<RequiredDistribution> all;
  const std::vector<Installation> installations = installations_of(wheel);
  std::map<const Distribution*, std::set<std::string>> pythons_with;
  for (const Installation& installation : installations) {
    for (RequiredDistribution& required : walker.required_in(installation)) {
      pythons_with[required.distribution].insert(installation.python);
      const auto known = std::ranges::find(all, required.distribution, &RequiredDistribution::distribution);
      if (known == all.end()) {
        all.push_back(std::move(required));
      } else if (!known->conflict.empty() && required.conflict.empty()) {
        *known = std::move(required);
      }
    }
  }
  for (RequiredDistribution& required : all) {
    required.lacks_a_requirement = walker.lacks_a_requirement(*required.distribution);
    for (const Installation& installation : installations) {
      if (!pythons_with.at(required.distribution).contains(installation.python))
        required.left_out_on.push_back(installation.python);
    }
  }
  return all;
}

std::vector<Requirement> applying_requirements(const WheelContents& wheel) {
  std::vector<Installation> installations = installations_of(wheel);
  for (Installation& installation : installations) installation.variables["extra"] = {""};
  std::vector<Requirement> requirements = requirements_of(Metadata(wheel.metadata));
  std::erase_if(requirements, [&](const Requirement& requirement) {
    return std::ranges::all_of(installations, [&](const Installation& installation) {
      return evaluate_marker(requirement.marker, installation.variables) == Truth::no;
    });
  });
  return requirements;
}

}  // namespace truewheel
