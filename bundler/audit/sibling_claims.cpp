// A sibling is a claim that installing the wheel brings a library. Its METADATA must require the distribution where the
// wheel's tags put it, and a copy at hand must be of an allowed version and have the library.
#include "bundler/audit/sibling_claims.h"

#include <algorithm>
#include <span>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/resolve/installations.h"
#include "bundler/resolve/siblings.h"
#include "formats/elf/symbol_versions.h"

namespace truewheel {
namespace {

enum class ExtraAll { as_is_usual, only_where_known };

/// An extra called `all` is a custom, and installers only warn where there is none. NVIDIA's meta package has it, and
/// AMD's does not.
bool asks_for_every_extra(const Requirement& requirement, ExtraAll trust) {
  if (!contains(requirement.extras, "all") || requirement.name == "rocm") return false;
  return requirement.name == "cuda-toolkit" || trust == ExtraAll::as_is_usual;
}

/// Whether the requirements have the sibling's distribution, or one of its `via` with the same extras.
bool brings_sibling(const std::vector<Requirement>& requirements, const SiblingRule& sibling,
                    ExtraAll trust = ExtraAll::as_is_usual) {
  std::vector<Requirement> ways{{.name = normal_name(sibling.distribution)}};
  std::ranges::transform(sibling.via, std::back_inserter(ways), parse_requirement);
  return std::ranges::any_of(ways, [&](const Requirement& way) {
    bool named = false;
    std::vector<std::string> lacking = way.extras;
    for (const Requirement& requirement : requirements) {
      if (requirement.name != way.name) continue;
      named = true;
      std::erase_if(lacking, [&](const auto& extra) {
        return contains(requirement.extras, extra) || asks_for_every_extra(requirement, trust);
      });
    }
    return named && lacking.empty();
  });
}

class SiblingAudit {
 public:
  SiblingAudit(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules, Findings& findings)
      : resolution_(resolution),
        rules_(rules),
        findings_(findings),
        requirements_(requirements_of(Metadata(wheel.metadata))) {
    for (const Installation& installation : installations_of(wheel)) {
      std::vector<Requirement>& applying = by_python_.emplace_back(installation.python, requirements_).second;
      std::erase_if(applying, [&](const Requirement& requirement) {
        return evaluate_marker(requirement.marker, installation.variables) == Truth::no;
      });
    }
    if (rules.installed) required_ = required_distributions(wheel, *rules.installed, OwnExtras::any);
  }

  void audit(const SiblingRule& sibling) {
    const std::set<std::string> names = names_needed_from(sibling, resolution_);
    if (sibling.optional && names.empty()) return;
    const std::string libraries = names.empty() ? join_quoted(sibling.libraries) : join_quoted(names);
    audit_requirement(
        sibling, fmt::format("{} should come from `{}` ({})", libraries, sibling.distribution, sibling.origin.place));
    if (!rules_.installed) return;
    if (const Distribution* distribution = find_distribution(*rules_.installed, sibling.distribution)) {
      audit_provenance(sibling, *distribution, libraries);
      audit_libraries_of(sibling, *distribution, names);
    } else if (is_partial(*rules_.installed)) {
      findings_.add(FindingCode::sibling_unproven, "",
                    fmt::format("{} should come from `{}`, whose wheel was not given", libraries, sibling.distribution),
                    {sibling.distribution});
    } else {
      mismatch(sibling, fmt::format("`{}` is not installed in the given site-packages", sibling.distribution));
    }
  }

  void note_passed_on(const std::string& library) {
    const Distribution* user = rules_.installed ? passes_on(library, required_, *rules_.installed) : nullptr;
    if (user == nullptr) return;
    findings_.add(
        FindingCode::sibling_unproven, "",
        fmt::format("`{}` is taken to come with a requirement of `{}` that was not given, since `{}` needs it too",
                    library, user->name, user->name),
        {library});
  }

 private:
  Finding& mismatch(const SiblingRule& sibling, const std::string& defect) {
    return findings_.add(FindingCode::sibling_mismatch, "", fmt::format("{} ({})", defect, sibling.origin.place));
  }

  void audit_requirement(const SiblingRule& sibling, const std::string& claim) {
    std::vector<std::string> pythons_without;
    for (const auto& [python, applying] : by_python_) {
      if (!brings_sibling(applying, sibling)) pythons_without.push_back(python);
    }
    // What is at hand also shows the markers further down, and other ways to the sibling.
    const RequiredDistribution* required = required_named(normal_name(sibling.distribution));
    if (required != nullptr && pythons_without.size() < by_python_.size()) pythons_without = required->left_out_on;
    const auto report = [&](FindingCode code, const std::string& but) -> Finding& {
      return findings_.add(code, "", fmt::format("{}, but {}", claim, but), {sibling.distribution});
    };
    if (pythons_without.empty()) {
      if (rules_.installed || brings_sibling(requirements_, sibling, ExtraAll::only_where_known)) return;
      report(FindingCode::sibling_unproven, "only an extra called `all` could bring it").remedy =
          fmt::format("Require {}, or pass `--site-packages` to prove it.", join_quoted(sibling.via));
    } else if (pythons_without.size() < by_python_.size()) {
      // Another distribution may bring the library there, so this proves nothing.
      const size_t named = std::min<size_t>(pythons_without.size(), 3);
      report(FindingCode::sibling_unproven, fmt::format("a marker in `Requires-Dist` leaves it out on Python {}{}",
                                                        join(std::span(pythons_without).first(named), ", "),
                                                        named < pythons_without.size() ? " and others" : ""))
          .remedy = "Unless another requirement brings it there, widen the marker or narrow `Requires-Python`.";
    } else if (brings_sibling(requirements_, sibling)) {
      report(FindingCode::sibling_not_required,
             "its marker in `Requires-Dist` is false wherever the wheel can be installed")
          .remedy = "Correct the marker, so that it covers the wheel's platform and Python.";
    } else {
      report(FindingCode::sibling_not_required,
             "`Requires-Dist` has " +
                 (sibling.via.empty() ? "no such entry" : "neither it nor " + join_quoted(sibling.via)));
    }
  }

  const RequiredDistribution* required_named(const std::string& name) const {
    const auto found = std::ranges::find(required_, name, [](const auto& each) { return each.distribution->name; });
    return found == required_.end() ? nullptr : &*found;
  }

  /// Whether an installer would have put this distribution there.
  void audit_provenance(const SiblingRule& sibling, const Distribution& distribution, const std::string& libraries) {
    const RequiredDistribution* required = required_named(distribution.name);
    if (required != nullptr) {
      if (required->conflict.empty() || !conflicts_.insert(required->conflict).second) return;
      Finding& finding =
          mismatch(sibling, fmt::format("`{}` {} has {}, but an installer would not choose it: {}", distribution.name,
                                        distribution.version, libraries, required->conflict));
      finding.cause = "version " + required->conflict;
      finding.remedy = "Require the version that the wheel was built for, or use one that it requires.";
      return;
    }
    // In a partial set, the chain from `via` may pass through a wheel that was not given.
    if (is_partial(*rules_.installed) || brings_sibling(requirements_, {.distribution = sibling.distribution})) return;
    const auto is_at_hand = [&](const std::string& via) {
      return required_named(parse_requirement(via).name) != nullptr;
    };
    if (std::ranges::none_of(sibling.via, is_at_hand)) return;
    mismatch(sibling,
             fmt::format("the installed {} does not bring `{}`", join_quoted(sibling.via), sibling.distribution));
  }

  void audit_libraries_of(const SiblingRule& sibling, const Distribution& distribution, std::set<std::string> names) {
    for (const std::string& library : sibling.libraries) {
      if (!sibling.optional && !is_glob(library)) names.insert(library);
    }
    for (const std::string& name : names) {
      try {
        audit_library_of(sibling, distribution, name);
      } catch (const Error& error) {
        mismatch(sibling, fmt::format("a library of `{}` cannot be read: {}", distribution.name, error.what()));
      }
    }
  }

  void audit_library_of(const SiblingRule& sibling, const Distribution& distribution, const std::string& name) {
    const std::string path = normal_path(join_path(sibling.dir, name));
    const std::string which = fmt::format("`{}` {}", distribution.name, distribution.version);
    const std::shared_ptr<const ElfFile> library = distribution.elf(path);
    if (!library) {
      mismatch(sibling, fmt::format("{} has no library `{}`", which, path));
      return;
    }
    if (!rules_.target.runs(*library)) {
      mismatch(sibling, fmt::format("`{}` of {} is built for {}", path, which, architecture_label(library->identity)));
    }
    for (const Binary* binary : resolution_.binaries) {
      for (const std::string& version : missing_versions(*binary->elf, name, *library, rules_.target.libc)) {
        mismatch(sibling, fmt::format("`{}` needs the symbol version `{}` of `{}`, which {} lacks", binary->label(),
                                      version, name, which));
      }
    }
  }

  const Resolution& resolution_;
  const AuditRules& rules_;
  Findings& findings_;
  const std::vector<Requirement> requirements_;
  /// For each installation, the requirements that apply with some extra or other.
  std::vector<std::pair<std::string, std::vector<Requirement>>> by_python_;
  std::vector<RequiredDistribution> required_;
  std::set<std::string> conflicts_;  // Each is reported once, however many siblings it touches.
};

/// A wheel that was given with `--with` supplies nothing unless it is required, which would otherwise go unsaid.
void note_unrequired_wheels(const Resolution& resolution, const std::vector<Distribution>& given, Findings& findings) {
  for (const Distribution& distribution : given) {
    if (distribution.is_installed) continue;
    std::set<std::string> names;
    for (const Binary* binary : resolution.binaries) {
      for (const Need& need : binary->needs) {
        const std::string name = base_name(need.name);
        if (need.supplier == Supplier::missing && !distribution.libraries_named(name).empty()) names.insert(name);
      }
    }
    if (names.empty()) continue;
    Finding& finding = findings.add(FindingCode::sibling_unproven, "",
                                    fmt::format("`{}` {} has {}, but no requirement that was given leads to it",
                                                distribution.name, distribution.version, join_quoted(names)),
                                    {distribution.name});
    finding.remedy = "Require it, as with `truewheel edit --add-requirement`, or pass `--with` for what brings it.";
  }
}

}  // namespace

void audit_siblings(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                    Findings& findings) {
  if (rules.installed) note_unrequired_wheels(resolution, *rules.installed, findings);
  std::vector<std::string> passed_on;
  for (const Pattern& pattern : rules.manifest.exclude) {
    if (pattern.origin.place == passed_on_place) passed_on.push_back(pattern.glob);
  }
  if (rules.manifest.siblings.empty() && passed_on.empty()) return;
  SiblingAudit audit(wheel, resolution, rules, findings);
  for (const SiblingRule& sibling : rules.manifest.siblings) audit.audit(sibling);
  for (const std::string& library : passed_on) audit.note_passed_on(library);
}

}  // namespace truewheel
