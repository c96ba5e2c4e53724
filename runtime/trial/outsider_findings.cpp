// What a library from outside costs, by whose concern it is:
//
//   the wheel's, and it was loaded                 an error
//   the wheel's, and hidden or off the path        an error if the run failed, and else a warning
//   the wheel's, and nowhere on this machine       a note; after a failure a warning, or an error if it is linked
//   optional, or another distribution's            a note
//   one that users have                            nothing, or a warning if a member links it and it is absent
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "runtime/trial/trial_findings.h"

namespace truewheel {
namespace {

/// Libraries that are told of in one finding: one with all who ask for it, or all that are nowhere.
struct LibraryGroup {
  const OutsideLibrary* first;
  std::vector<std::string> names;
  std::vector<std::string> requesters;
};

std::vector<LibraryGroup> group_outside_libraries(const std::vector<OutsideLibrary>& libraries) {
  const auto key = [](const OutsideLibrary& library) {
    return std::tie(library.path, library.at_hand, library.concern, library.way, library.is_by_member,
                    library.is_by_distribution);
  };
  std::vector<LibraryGroup> groups;
  for (const OutsideLibrary& library : libraries) {
    if (!library.held_folder.empty()) continue;  // The folder is the finding.
    auto group =
        std::ranges::find_if(groups, [&](const LibraryGroup& known) { return key(*known.first) == key(library); });
    if (group == groups.end()) group = groups.insert(groups.end(), {&library});
    add_unique(group->names, normal_path(library.name));
    add_unique(group->requesters, library.is_by_member ? library.requester : base_name(library.requester));
  }
  return groups;
}

std::string request_text(const LibraryGroup& group) {
  const OutsideLibrary& library = *group.first;
  std::string text = fmt::format("{} {}{} {}, which ", some_of(group.requesters),
                                 library.way == OutsideLibrary::Way::linked ? "need" : "open",
                                 group.requesters.size() == 1 ? "s" : "", some_of(group.names));
  if (!library.path.empty()) return text + fmt::format("came from `{}`", normal_path(library.path));
  text += group.names.size() == 1 ? "was not found" : "were not found";
  return library.at_hand.empty() ? text : text + fmt::format(", though it is at `{}`", library.at_hand);
}

std::string library_remedy(const OutsideLibrary& library, const Evidence& evidence) {
  if (library.is_siblings)
    return "Only a path of this machine leads there. Repair with `--site-packages`, which gives it one from `$ORIGIN`.";
  if (!library.distribution.empty()) {
    return fmt::format("It belongs to `{0}`, which the wheel does not require: `truewheel edit --add-requirement {0}`.",
                       library.distribution);
  }
  if (library.way == OutsideLibrary::Way::linked || !needs_mending(library, evidence)) return "";
  if (library.is_spared && evidence.away.passed()) {
    return "The trial also ran without it. Bundle it, or if nothing is lost without it, add it to the manifest's "
           "`optional-plugins`.";
  }
  return "Bundle it, or add it to the manifest's `exclude` if users have it, or to `optional-plugins` if the package "
         "works without it.";
}

std::optional<TrialFinding> library_finding(const LibraryGroup& group, const Evidence& evidence, bool has_failed) {
  const OutsideLibrary& library = *group.first;
  const bool is_absent_need = library.path.empty() && library.way == OutsideLibrary::Way::linked;
  TrialFinding finding{library.path.empty() ? "library-not-found" : "outside-library", Severity::note,
                       request_text(group)};
  if (library.is_wheels_concern()) {
    if (has_failed || !library.at_hand.empty()) finding.severity = Severity::warning;
    if (needs_mending(library, evidence) || (is_absent_need && has_failed)) finding.severity = Severity::error;
    finding.remedy = library_remedy(library, evidence);
  } else if (library.concern == OutsideLibrary::Concern::optional) {
    finding.remedy = "The wheel declares that to be optional.";
  } else if (library.concern == OutsideLibrary::Concern::others && library.is_by_distribution) {
    finding.remedy = "That is the concern of another distribution.";
  } else if (library.concern == OutsideLibrary::Concern::supplied && is_absent_need && library.is_by_member) {
    finding.severity = Severity::warning;
    finding.remedy = "Users are taken to have that. Install it to try what needs it.";
  } else {
    return std::nullopt;
  }
  return finding;
}

TrialFinding path_finding(const OutsidePath& path, const Evidence& evidence) {
  std::vector<std::string> inner;
  for (const std::string& file : path.used) {
    if (file != path.path) inner.push_back(relative_path(path.path, file));
  }
  const std::string message = fmt::format(
      "`{}` {} `{}`, a path of this machine that is {} it{}", path.holder, path.is_program ? "runs" : "uses", path.path,
      path.is_by_binary ? "compiled into" : "written in", inner.empty() ? "" : ": " + some_of(inner));
  if (!needs_mending(path, evidence))
    return {"outside-path", is_setting(path) ? Severity::note : Severity::warning, message};
  return {"outside-path", Severity::error, message, "Bundle it, or name it with `--reveal` if users have it."};
}

}  // namespace

void judge_outsiders(const Evidence& evidence, bool has_failed, std::vector<TrialFinding>& findings) {
  std::vector<std::string> indirect;
  for (const LibraryGroup& group : group_outside_libraries(evidence.outsiders.libraries)) {
    if (group.first->concern == OutsideLibrary::Concern::indirect && !group.first->path.empty()) {
      add_unique(indirect, group.names.front());
    } else if (const std::optional<TrialFinding> finding = library_finding(group, evidence, has_failed)) {
      findings.push_back(*finding);
    }
  }
  for (const OutsidePath& path : evidence.outsiders.paths) findings.push_back(path_finding(path, evidence));
  for (const auto& [name, member] : evidence.outsiders.lookups) {
    findings.push_back(
        {"find-library", Severity::warning,
         fmt::format("`{}` learns of `{}` from `ctypes.util.find_library`, which knows only this machine's libraries",
                     member, name),
         "It finds no bundled library, so the package must try the name itself when there is no answer."});
  }
  if (indirect.empty()) return;
  findings.push_back(
      {"outside-library", Severity::error, "what came from outside loads " + some_of(indirect) + " in turn"});
}

bool needs_mending(const OutsideLibrary& library, const Evidence& evidence) {
  if (!library.is_wheels_concern()) return false;
  return !library.path.empty() || (!library.at_hand.empty() && !evidence.away.passed());
}

/// Python code often only looks at the machine, so there it takes a failure to show that the path matters.
bool needs_mending(const OutsidePath& path, const Evidence& evidence) {
  if (path.is_by_binary && !is_setting(path) && !path.is_program) return true;
  return !evidence.away.passed() && evidence.passes_at_home == true && !is_setting(path);
}

}  // namespace truewheel
