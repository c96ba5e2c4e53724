#include "runtime/doctor/lenders.h"

#include "base/text/text.h"
#include "formats/python/marker.h"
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

MarkerVariables marker_variables_here(const Environment& environment) {
  MarkerVariables variables{{"os_name", {"posix"}},
                            {"platform_machine", {std::string(environment.loader.target().architecture->name)}},
                            {"platform_system", {"Linux"}},
                            {"sys_platform", {"linux"}}};
  const Python& python = environment.python;
  const std::vector<std::string> numbers = split(python.version, '.');
  if (numbers.size() > 1) variables["python_version"] = {numbers[0] + "." + numbers[1]};
  if (numbers.size() == 2) variables["python_full_version"] = {python.version + ".0", python.version + ".99"};
  if (numbers.size() > 2) variables["python_full_version"] = {python.version};
  if (!python.implementation.empty()) variables["implementation_name"] = {python.implementation};
  if (python.implementation == "cpython") variables["platform_python_implementation"] = {"CPython"};
  if (python.implementation == "pypy") variables["platform_python_implementation"] = {"PyPy"};
  return variables;
}

/// Its requirements whose markers are known to hold here, with this extra or with none.
std::vector<Requirement> requirements_here(const Installed& installed, const Environment& environment,
                                           const std::string& extra = "") {
  MarkerVariables variables = marker_variables_here(environment);
  variables["extra"] = {extra};
  std::vector<Requirement> requirements = installed.distribution.requirements();
  std::erase_if(requirements,
                [&](const Requirement& each) { return evaluate_marker(each.marker, variables) != Truth::yes; });
  return requirements;
}

void audit_lender_version(const Distribution& lender, const std::vector<Requirement>& requirements,
                          Findings& findings) {
  std::vector<std::string> unmet;
  for (const Requirement& requirement : requirements) {
    if (requirement.name == lender.name && !specifier_allows(requirement.specifier, lender.version)) {
      add_unique(unmet, requirement.name + requirement.specifier);
    }
  }
  if (unmet.empty()) return;
  findings.add(
      FindingCode::requirement_unmet, "",
      fmt::format("it requires {}, but takes libraries from {} {}", join_quoted(unmet), lender.name, lender.version),
      {lender.name});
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

std::vector<std::string> absent_requirements(const Installed& installed, const Environment& environment) {
  std::vector<std::string> absent;
  std::vector<std::pair<const Installed*, std::string>> wanted{{&installed, ""}};
  for (size_t next = 0; next < wanted.size(); ++next) {
    for (Requirement& requirement : requirements_here(*wanted[next].first, environment, wanted[next].second)) {
      const Installed* found = find_installed(environment.installed, requirement.name);
      if (found == nullptr) {
        add_unique(absent, requirement.name);
        continue;
      }
      if (found->record.empty()) continue;  // Its metadata may not be readable either.
      requirement.extras.emplace_back();
      for (const std::string& extra : requirement.extras) {
        if (!contains(wanted, std::pair(found, extra))) wanted.emplace_back(found, extra);
      }
    }
  }
  return absent;
}

void audit_lender_versions(const InstalledSet& audited, const Lenders& lenders, const Environment& environment,
                           Diagnosis& diagnosis) {
  for (const Installed* borrower : audited) {
    if (lenders.at(borrower).empty()) continue;
    const std::vector<Requirement> requirements = requirements_here(*borrower, environment);
    for (const Installed* lender : lenders.at(borrower)) {
      audit_lender_version(lender->distribution, requirements, diagnosis[borrower]);
    }
  }
}

}  // namespace truewheel
