// A library is lost when the baseline had one of its family, a binary still asks for it, and nothing that comes with
// the wheel answers. So `libfoo.so.2` is lost if the baseline bundled `libfoo-1a2b3c4d.so.1`. To exclude it is no
// defence, since the users who relied on the bundled copy do not have one.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/regression_rules.h"
#include "bundler/contents/member_places.h"
#include "bundler/policy/special_libraries.h"
#include "bundler/resolve/required.h"
#include "bundler/resolve/siblings.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// The libraries of one release, by every name under which they can be opened.
struct BundledNames {
  std::set<std::string> names;
  std::map<std::string, std::string> member_of_family;

  BundledNames(const WheelContents& wheel, const Target& target) {
    for (const Member& member : wheel.members) {
      if (!target.runs(member) || !member.elf->is_library()) continue;
      for (const std::string& name : {base_name(member.name), member.elf->soname.value_or(base_name(member.name))}) {
        names.insert(name);
        member_of_family.try_emplace(library_family(name), member.name);
      }
    }
  }
};

/// The folder of site-packages that an installed path is in; empty outside it.
std::string top_package_of(const std::string& installed) {
  return is_in_site_packages(installed) ? split(relative_to_site(installed), '/').front() : "";
}

class LostLibraries {
 public:
  LostLibraries(const ReleasePair& pair, const AuditRules& rules, Findings& findings)
      : pair_(pair),
        rules_(rules),
        findings_(findings),
        now_(pair.wheel, rules.target),
        before_(pair.baseline, rules.target),
        requirements_(applying_requirements(pair.wheel)) {
    if (rules.installed) required_ = required_distributions(pair.wheel, *rules.installed);
    for (const Member& member : pair.baseline.members) {
      if (rules.target.runs(member)) note_what_baseline_opened(member);
    }
    for (const WheelContents* release : {&pair.wheel, &pair.baseline}) {
      for (const Member& member : release->members) own_packages_.insert(top_package_of(installed_path(member.name)));
    }
  }

  void audit(const Binary& binary) {
    for (const Need& need : binary.needs) {
      const bool is_left_to_user = need.supplier == Supplier::missing || need.supplier == Supplier::excluded;
      const std::string name = base_name(need.name);
      if (is_left_to_user && is_lost(name) && !needed_from_user_.contains(name)) report(binary, "needs", name);
    }
    // Code tries several versions of a name, so one version that is supplied does for them all.
    std::map<std::string, std::vector<std::string>> opened;
    for (const std::string& name : binary.dlopen_names) opened[library_family(name)].push_back(name);
    for (const Need& need : binary.needs) opened.erase(library_family(need.name));
    opened.erase(library_family(binary.member));
    for (auto& [family, names] : opened) {
      if (!std::ranges::all_of(names, [&](const std::string& name) { return is_lost(name); })) continue;
      std::erase_if(names, [&](const std::string& name) {
        return needed_from_user_.contains(name) || opened_from_user_.contains(name);
      });
      if (!names.empty() && dlopen_relied_on_baseline(family)) report(binary, "calls `dlopen` and names", names.back());
    }
  }

 private:
  void note_what_baseline_opened(const Member& member) {
    for (const std::string& needed : member.elf->needed) {
      if (!before_.names.contains(base_name(needed))) needed_from_user_.insert(base_name(needed));
    }
    for (const std::string& name : member.dlopen_names) {
      if (library_family(name) == library_family(member.name)) continue;  // Many a library holds its own name.
      if (!before_.names.contains(name)) opened_from_user_.insert(name);
      bool& found = dlopen_found_[library_family(name)];
      found = found || before_.names.contains(name);
    }
  }

  bool is_lost(const std::string& name) const {
    const auto has_it = [&](const RequiredDistribution& required) {
      return !required.distribution->libraries_named(name).empty();
    };
    // A bundled copy of these was the mistake.
    const bool is_the_users = is_nvidia_driver(name) || is_graphics_driver(name) || is_libpython(name);
    return before_.member_of_family.contains(library_family(name)) && !now_.names.contains(name) && !is_the_users &&
           !most_lenient_policy(rules_.target).allows_library(name) && rules_.manifest.sibling_with(name) == nullptr &&
           std::ranges::none_of(required_, has_it);
  }

  /// A `dlopen` of `libfoo.so.1` never found the baseline's `libfoo-1a2b3c4d.so.1`, so it loses nothing with it.
  bool dlopen_relied_on_baseline(const std::string& family) const {
    const auto found = dlopen_found_.find(family);
    return found != dlopen_found_.end() ? found->second : !now_.member_of_family.contains(family);
  }

  /// The requirements whose files nobody has shown us.
  std::vector<std::string> unseen_requirements() const {
    std::vector<std::string> names;
    for (const Requirement& requirement : requirements_) {
      if (!rules_.installed || find_distribution(*rules_.installed, requirement.name) == nullptr)
        add_unique(names, requirement.name);
    }
    return names;
  }

  bool searches_another_package(const Binary& binary) const {
    return std::ranges::any_of(binary.elf->search_path(), [&](const std::string& entry) {
      if (!entry.starts_with("$ORIGIN") && !entry.starts_with("${ORIGIN}")) return false;
      const std::string package = top_package_of(folder_reached(entry, installed_folder(binary.member)));
      return !package.empty() && !own_packages_.contains(package);
    });
  }

  /// Only a loss that nothing can explain is an error.
  std::optional<Severity> doubt_about(const Binary& binary, const std::string& name) const {
    if (binary.optional || matching_pattern(rules_.manifest.optional_plugins, name) != nullptr) return Severity::note;
    if (rules_.installed && passes_on(name, required_, *rules_.installed) != nullptr) return Severity::note;
    const std::vector<std::string> unseen = unseen_requirements();
    if (!unseen.empty() && searches_another_package(binary)) return Severity::note;
    const std::vector<Requirement> old_requirements = applying_requirements(pair_.baseline);
    const auto is_new = [&](const std::string& requirement) {
      return std::ranges::find(old_requirements, requirement, &Requirement::name) == old_requirements.end();
    };
    return std::ranges::any_of(unseen, is_new) ? std::optional(Severity::warning) : std::nullopt;
  }

  void report(const Binary& binary, std::string_view verb, const std::string& name) {
    Finding& finding =
        findings_.add(FindingCode::regression, binary.member,
                      fmt::format("`{}` {} `{}`, which the wheel no longer has; {} had `{}`", binary.member, verb, name,
                                  pair_.baseline_label(), before_.member_of_family.at(library_family(name))),
                      {name});
    finding.milder = doubt_about(binary, name);
    finding.remedy =
        "Bundle it again. If a required distribution now supplies it, declare a `[[sibling]]`, or show that with "
        "`--with` or `--site-packages`.";
  }

  const ReleasePair& pair_;
  const AuditRules& rules_;
  Findings& findings_;
  const BundledNames now_;
  const BundledNames before_;
  const std::vector<Requirement> requirements_;
  std::vector<RequiredDistribution> required_;
  std::map<std::string, bool> dlopen_found_;  // For each family that the baseline opened: whether it had that name.
  // Names that the baseline left to the user. A `dlopen` may fail, so only a need shows that users have the library.
  std::set<std::string> needed_from_user_;
  std::set<std::string> opened_from_user_;
  std::set<std::string> own_packages_;
};

}  // namespace

void audit_lost_libraries(const ReleasePair& pair, const Resolution& resolution, const AuditRules& rules,
                          Findings& findings) {
  LostLibraries lost(pair, rules, findings);
  for (const Binary* binary : resolution.binaries) lost.audit(*binary);
}

}  // namespace truewheel
