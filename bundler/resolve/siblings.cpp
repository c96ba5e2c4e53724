#include "bundler/resolve/siblings.h"

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/special_libraries.h"
#include "formats/elf/symbol_versions.h"

namespace truewheel {
namespace {

struct Reached {
  const Distribution* distribution;
  std::string via;  // The wheel's own requirement that leads to it; empty when that is the distribution itself.
};

/// Markers other than `extra` are not evaluated: a distribution that is installed is taken to have met them.
std::vector<Reached> required_distributions(const WheelContents& wheel, const std::vector<Distribution>& installed) {
  std::deque<std::pair<Requirement, std::string>> pending;
  for (const Requirement& requirement : requirements_of(Metadata(wheel.metadata))) {
    if (extras_in_marker(requirement.marker).empty()) pending.emplace_back(requirement, "");
  }
  std::vector<Reached> reached;
  std::set<std::string> seen;
  for (; !pending.empty(); pending.pop_front()) {
    const auto& [requirement, via] = pending.front();
    const Distribution* distribution = find_distribution(installed, requirement.name);
    if (distribution == nullptr || !seen.insert(requirement.name + " " + join(requirement.extras, ",")).second) {
      continue;
    }
    reached.push_back({distribution, via});
    for (const Requirement& next : requirements_of(distribution->metadata())) {
      const std::vector<std::string> extras = extras_in_marker(next.marker);
      const auto asked = std::ranges::find_first_of(extras, requirement.extras);
      if (!extras.empty() && asked == extras.end()) continue;
      const std::string own = extras.empty() ? requirement.name : fmt::format("{}[{}]", requirement.name, *asked);
      pending.emplace_back(next, via.empty() ? own : via);
    }
  }
  return reached;
}

/// True, too, where there is nothing to confirm: the wheel requires the sibling itself, or no `via` is installed.
bool is_brought_by_via(const SiblingRule& sibling, const WheelContents& wheel,
                       const std::vector<Distribution>& installed) {
  if (is_required({.distribution = sibling.distribution}, requirements_of(Metadata(wheel.metadata)))) return true;
  std::set<std::string> names;
  for (const Reached& reached : required_distributions(wheel, installed)) names.insert(reached.distribution->name);
  return names.contains(normal_name(sibling.distribution)) ||
         std::ranges::none_of(sibling.via,
                              [&](const std::string& via) { return names.contains(parse_requirement(via).name); });
}

/// A rule for each folder in which a required distribution has libraries that nothing else is to supply.
std::vector<SiblingRule> possible_siblings(const WheelContents& wheel, const std::vector<Distribution>& installed,
                                           const Manifest& manifest) {
  std::set<std::string> taken;
  for (const Member& member : wheel.members) taken.insert(base_name(member.name));
  std::vector<SiblingRule> rules;
  for (const Reached& reached : required_distributions(wheel, installed)) {
    std::map<std::string, std::vector<std::string>> by_folder;
    for (const std::string& file : reached.distribution->files()) {
      const std::string name = base_name(file);
      if (file.starts_with('/') || !has_text(name, ".so") || is_nvidia_driver(name) || is_libpython(name)) continue;
      if (matching_pattern(manifest.exclude, name) != nullptr || !taken.insert(name).second) continue;
      by_folder[normal_path(folder_of(file))].push_back(name);
    }
    for (const auto& [folder, names] : by_folder) {
      rules.push_back({.distribution = reached.distribution->name,
                       .via = split_list(reached.via, " "),
                       .dir = folder,
                       .libraries = names,
                       .origin = {.place = "--site-packages"}});
    }
  }
  return rules;
}

}  // namespace

Manifest with_inferred_siblings(const WheelContents& wheel, const std::vector<Distribution>& installed,
                                const std::vector<Binary>& binaries, const ResolveRules& rules) {
  // Which are needed shows only once bundled libraries are followed too, so this resolves with all of them.
  Manifest trial = rules.manifest;
  std::ranges::move(possible_siblings(wheel, installed, rules.manifest), std::back_inserter(trial.siblings));
  const Resolution resolution =
      resolve(binaries, {rules.target, rules.policy, trial, rules.system, rules.wheel, rules.access});

  Manifest result = rules.manifest;
  for (const SiblingRule& candidate : std::span(trial.siblings).subspan(rules.manifest.siblings.size())) {
    const std::set<std::string> names = names_needed_from(candidate, resolution);
    if (names.empty()) continue;
    const auto declared = std::ranges::find_if(result.siblings, [&](const SiblingRule& sibling) {
      return normal_name(sibling.distribution) == candidate.distribution && sibling.dir == candidate.dir;
    });
    if (declared != result.siblings.end()) {
      declared->libraries.insert(declared->libraries.end(), names.begin(), names.end());
    } else {
      result.siblings.push_back(candidate);
      result.siblings.back().libraries.assign(names.begin(), names.end());
    }
  }
  return result;
}

std::set<std::string> names_needed_from(const SiblingRule& sibling, const Resolution& resolution) {
  std::set<std::string> names;
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (need.sibling == &sibling) names.insert(base_name(need.name));
    }
  }
  return names;
}

bool is_required(const SiblingRule& sibling, const std::vector<Requirement>& requirements) {
  std::vector<Requirement> ways{{.name = normal_name(sibling.distribution)}};
  std::ranges::transform(sibling.via, std::back_inserter(ways), parse_requirement);
  return std::ranges::any_of(ways, [&](const Requirement& way) {
    bool named = false;
    std::vector<std::string> lacking = way.extras;
    for (const Requirement& requirement : requirements) {
      if (requirement.name != way.name) continue;
      named = true;
      std::erase_if(lacking, [&](const auto& extra) {
        return contains(requirement.extras, extra) || contains(requirement.extras, "all");
      });
    }
    return named && lacking.empty();
  });
}

std::vector<std::string> defects_of_installed(const SiblingRule& sibling, const WheelContents& wheel,
                                              const Resolution& resolution, const Target& target,
                                              const std::vector<Distribution>& installed) {
  const Distribution* distribution = find_distribution(installed, sibling.distribution);
  if (distribution == nullptr) {
    return {fmt::format("`{}` is not installed in the given site-packages", sibling.distribution)};
  }
  std::set<std::string> names = names_needed_from(sibling, resolution);
  for (const std::string& library : sibling.libraries) {
    if (!sibling.optional && !is_glob(library)) names.insert(library);
  }
  std::vector<std::string> defects;
  if (!is_brought_by_via(sibling, wheel, installed)) {
    defects.push_back(
        fmt::format("the installed {} does not bring `{}`", join_quoted(sibling.via), sibling.distribution));
  }
  for (const std::string& name : names) {
    const std::string path = normal_path(join_path(sibling.dir, name));
    const std::string which = fmt::format("`{}` {}", distribution->name, distribution->version);
    const std::shared_ptr<const ElfFile> found = distribution->elf(path);
    if (!found) {
      defects.push_back(fmt::format("{} has no `{}`", which, join_path(sibling.dir, name)));
      continue;
    }
    const ElfFile& library = *found;
    if (!target.runs(library)) {
      defects.push_back(fmt::format("`{}` is built for {}", path, architecture_label(library.identity)));
    }
    for (const Binary* binary : resolution.binaries) {
      for (const std::string& version : missing_versions(*binary->elf, name, library, target.libc)) {
        defects.push_back(fmt::format("`{}` needs the symbol version `{}` of `{}`, which {} lacks", binary->label(),
                                      version, name, which));
      }
    }
  }
  return defects;
}

}  // namespace truewheel
