#include "bundler/plan/unmet_needs.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/machine/declared_search.h"
#include "bundler/machine/package_names.h"

namespace truewheel {
namespace {

struct Unmet {
  bool is_driver = false;
  std::vector<std::string> needers;
  std::vector<std::string> searched;
};

/// "`libb.so` (for `ext.so`)": a library of the machine, and the member that brought it in.
std::string needer_text(const Binary& binary) {
  const Binary* root = &binary;
  while (root->member.empty() && root->needed_by != nullptr) root = root->needed_by;
  return root == &binary ? "`" + binary.label() + "`" : fmt::format("`{}` (for `{}`)", binary.label(), root->label());
}

std::string needers_text(const std::vector<std::string>& needers) {
  constexpr size_t most = 12;
  return shortened_list(needers, most);
}

std::map<std::string, Unmet> unmet_needs_of(const Resolution& resolution, std::vector<std::string>& warnings) {
  std::map<std::string, Unmet> unmet;
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (need.supplier != Supplier::missing && need.supplier != Supplier::driver) continue;
      if (binary->optional) {
        warnings.push_back(
            fmt::format("the optional member {} needs `{}`, which nothing supplies", needer_text(*binary), need.name));
        continue;
      }
      Unmet& entry = unmet[need.name];
      entry.is_driver = need.supplier == Supplier::driver;
      entry.needers.push_back(needer_text(*binary));
      for (const std::string& place : need.searched) add_unique(entry.searched, place);
    }
  }
  return unmet;
}

/// Missing libraries that share a problem.
struct MissingGroup {
  std::string advice;
  bool is_for_sibling = false;  // The advice names another wheel, and the machine's folders do not matter.
  bool is_declared = false;
  std::vector<std::string> names;
  std::vector<std::string> places;  // Of the declarations.
  Unmet unmet;
};

/// The libraries of one other wheel belong together. Others do when the same files need them.
void add_to_group(MissingGroup library, std::vector<MissingGroup>& groups) {
  const auto group = std::ranges::find_if(groups, [&](const MissingGroup& any) {
    return any.advice == library.advice && any.is_declared == library.is_declared &&
           (any.is_for_sibling || any.unmet.needers == library.unmet.needers);
  });
  if (group == groups.end()) {
    groups.push_back(std::move(library));
    return;
  }
  group->names.push_back(library.names.front());
  for (const std::string& place : library.places) {
    // Nobody edits a profile, so its lines are left out.
    add_unique(group->places, place.starts_with("profile ") ? place.substr(0, place.find(':')) : place);
  }
  for (const std::string& needer : library.unmet.needers) add_unique(group->unmet.needers, needer);
  for (const std::string& place : library.unmet.searched) add_unique(group->unmet.searched, place);
}

/// A line break and the places that no earlier problem has listed, if there are any.
std::string newly_searched(const std::vector<std::string>& places, std::set<std::string>& listed) {
  std::vector<std::string> fresh;
  std::ranges::copy_if(places, std::back_inserter(fresh),
                       [&](const auto& place) { return listed.insert(place).second; });
  if (fresh.size() == places.size()) return "\n" + searched_lines(fresh);
  return fresh.empty() ? "" : "\nSearched, besides places above:\n  " + join(fresh, "\n  ");
}

std::string missing_text(const MissingGroup& group, std::set<std::string>& listed) {
  const bool is_one = group.names.size() == 1;
  const std::string it_is = is_one ? "it is" : "they are";
  std::string text = join_quoted(group.names);
  if (group.is_declared) {
    text += fmt::format(" {} declared ({}) but {} not found.", is_one ? "is" : "are", join(group.places, ", "),
                        is_one ? "was" : "were");
  } else {
    text += " could not be located.";
  }
  if (!group.unmet.needers.empty()) {
    text += fmt::format(" {} needed by {}.", is_one ? "It is" : "They are", needers_text(group.unmet.needers));
  }
  if (group.is_for_sibling) return text + "\n" + group.advice;

  text += fmt::format("{}\n{} If {} somewhere else, add {} folder to ", newly_searched(group.unmet.searched, listed),
                      group.advice.empty() ? (is_one ? "Install it." : "Install them.") : group.advice, it_is,
                      is_one ? "its" : "their");
  if (group.is_declared) return text + "`search` or `LD_LIBRARY_PATH`.";
  return text + fmt::format("`LD_LIBRARY_PATH`; if the user's system supplies {}, pass `--exclude {}`.",
                            is_one ? "it" : "them", join(group.names, " --exclude "));
}

}  // namespace

void report_unmet_needs(const Resolution& resolution, const std::vector<MissingLibrary>& declared, const Target& target,
                        const PackageHints& hints, Problems& problems, std::vector<std::string>& warnings,
                        SiblingHints* owners) {
  std::map<std::string, Unmet> unmet = unmet_needs_of(resolution, warnings);
  std::vector<std::string> names;
  std::ranges::transform(declared, std::back_inserter(names), &MissingLibrary::name);
  for (const auto& entry : unmet) names.push_back(base_name(entry.first));
  const auto packages =
      hints && !names.empty() ? hints(*target.architecture, names) : std::map<std::string, std::string>();
  const auto package_hint = [&](const std::string& name) {
    return packages.contains(name) ? packages.at(name) : well_known_package_hint(name).value_or("");
  };

  std::vector<MissingGroup> groups;
  for (const MissingLibrary& library : declared) {
    const auto linked = unmet.extract(library.name);
    add_to_group({.advice = package_hint(library.name),
                  .is_declared = true,
                  .names = {library.name},
                  .places = {library.place},
                  .unmet = {.needers = linked ? linked.mapped().needers : std::vector<std::string>(),
                            .searched = library.searched}},
                 groups);
  }
  for (const auto& [name, entry] : unmet) {
    if (entry.is_driver) {
      problems.add(
          "`{0}` is needed by {1}.\nIt is part of NVIDIA's driver, which must come from the user's system: pass "
          "`--exclude {0}`.",
          name, needers_text(entry.needers));
      continue;
    }
    const std::optional<std::string> owner = owners != nullptr ? owners->for_missing(base_name(name)) : std::nullopt;
    add_to_group({.advice = owner ? *owner : package_hint(base_name(name)),
                  .is_for_sibling = owner.has_value(),
                  .names = {name},
                  .unmet = entry},
                 groups);
  }
  std::set<std::string> listed;
  for (const MissingGroup& group : groups) problems.add("{}", missing_text(group, listed));
}

}  // namespace truewheel
