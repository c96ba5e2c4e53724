#include "runtime/doctor/lenders.h"

#include <algorithm>

#include "base/text/text.h"
#include "formats/python/site_packages.h"
#include "formats/python/specifier.h"

namespace truewheel {
namespace {

template <typename Next>
InstalledSet closure_of(InstalledSet reached, const Next& next_of) {
  for (std::vector pending(reached.begin(), reached.end()); !pending.empty();) {
    const Installed* current = pending.back();
    pending.pop_back();
    for (const Installed* next : next_of(*current)) {
      if (reached.insert(next).second) pending.push_back(next);
    }
  }
  return reached;
}

InstalledSet possible_lenders(const Installed& borrower, const std::string& name, const Environment& environment) {
  InstalledSet owners;
  for (const DiskFile* file : environment.loader.installed_as(name)) owners.insert(file->owner);
  if (owners.contains(&borrower)) return {};
  if (owners.size() < 2) return owners;
  InstalledSet required = all_required_by(borrower, environment.installed);
  std::erase_if(required, [&](const Installed* each) { return !owners.contains(each); });
  return required.empty() ? owners : required;
}

}  // namespace

Lenders lenders_in(const Environment& environment) {
  Lenders lenders;
  std::set<std::pair<const Installed*, std::string>> unmet;
  for (const Load& load : environment.loader.loads()) {
    for (const Link& link : load.links) {
      const Installed* borrower = link.needer->owner;
      const DiskFile* lent = link.shadowed != nullptr ? link.shadowed : link.library;
      if (borrower == nullptr) continue;
      if (lent == nullptr) {
        unmet.emplace(borrower, *link.name);
      } else if (lent->owner != nullptr && lent->owner != borrower) {
        lenders[borrower].insert(lent->owner);
      }
    }
  }
  for (const auto& [borrower, name] : unmet) lenders[borrower].merge(possible_lenders(*borrower, name, environment));
  for (const Installed& installed : environment.installed) lenders.try_emplace(&installed);
  return lenders;
}

InstalledSet with_lenders(InstalledSet chosen, const Lenders& lenders) {
  return closure_of(std::move(chosen), [&](const Installed& each) { return lenders.at(&each); });
}

InstalledSet all_required_by(const Installed& installed, const std::vector<Installed>& all) {
  return closure_of({&installed}, [&](const Installed& each) {
    InstalledSet required;
    if (each.record.empty()) return required;
    for (const Requirement& requirement : requirements_of(each.distribution.metadata())) {
      if (const Installed* found = find_installed(all, requirement.name)) required.insert(found);
    }
    return required;
  });
}

void audit_lender_versions(const Installed& borrower, const InstalledSet& lenders, Findings& findings) {
  if (lenders.empty()) return;
  const std::vector<Requirement> requirements = requirements_of(borrower.distribution.metadata());
  for (const Installed* lender : lenders) {
    // Markers choose among several requirements of one name. It is enough that one of them is met.
    std::vector<std::string> unmet;
    bool is_allowed = false;
    for (const Requirement& requirement : requirements) {
      if (requirement.name != lender->distribution.name || !extras_in_marker(requirement.marker).empty()) continue;
      is_allowed = is_allowed || specifier_allows(requirement.specifier, lender->distribution.version);
      add_unique(unmet, requirement.name + requirement.specifier);
    }
    if (is_allowed || unmet.empty()) continue;
    findings.add(FindingCode::requirement_unmet, "",
                 "it requires " + join_quoted(unmet) + ", but takes libraries from " + lender->label(),
                 {lender->distribution.name});
  }
}

}  // namespace truewheel
