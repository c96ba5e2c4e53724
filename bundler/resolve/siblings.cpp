#include "bundler/resolve/siblings.h"

#include <algorithm>
#include <span>

#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/special_libraries.h"
#include "formats/elf/path_tokens.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// Offers each library of a distribution, with its path, until `found` returns true. Damaged ones are passed over.
bool any_library_of(const Distribution& distribution,
                    const std::function<bool(const ElfFile&, const std::string& path)>& found) {
  return std::ranges::any_of(distribution.files(), [&](const std::string& path) {
    if (path.starts_with('/') || !(path.ends_with(".so") || has_text(path, ".so."))) return false;
    try {
      const std::shared_ptr<const ElfFile> elf = distribution.elf(path);
      return elf && found(*elf, path);
    } catch (const Error& error) {
      log_debug("{}", error.what());
      return false;
    }
  });
}

/// Into the table of the same distribution and folder, if there is one.
void add_sibling(Manifest& manifest, const SiblingRule& rule) {
  const auto same = std::ranges::find_if(manifest.siblings, [&](const SiblingRule& sibling) {
    return normal_name(sibling.distribution) == rule.distribution && sibling.dir == rule.dir;
  });
  if (same == manifest.siblings.end()) {
    manifest.siblings.push_back(rule);
  } else {
    same->libraries.insert(same->libraries.end(), rule.libraries.begin(), rule.libraries.end());
  }
}

class SiblingFinder {
 public:
  SiblingFinder(const WheelContents& wheel, const std::vector<Distribution>& installed, const ResolveRules& rules)
      : installed_(installed),
        rules_(rules),
        required_(required_distributions(wheel, installed)),
        trial_(rules.manifest) {
    for (const Member& member : wheel.members) {
      if (has_text(member.name, ".so")) considered_.insert(base_name(member.name));
    }
  }

  Manifest find(const std::vector<Binary>& binaries) {
    if (required_.empty()) return rules_.manifest;
    for (const Binary& binary : binaries) offer_copies_for(*binary.elf);
    while (true) {
      const Resolution resolution =
          resolve(binaries, {rules_.target, rules_.policy, trial_, rules_.system, rules_.wheel, rules_.access});
      // A library that is to be bundled has needs of its own.
      const size_t offered = trial_.siblings.size();
      for (const Binary* binary : resolution.binaries) offer_copies_for(*binary->elf);
      if (trial_.siblings.size() == offered) return manifest_from(resolution);
    }
  }

 private:
  using Copies = std::vector<const SiblingRule*>;

  /// Adds to the trial one rule for each copy of each library that the file needs.
  void offer_copies_for(const ElfFile& elf) {
    for (const std::string& needed : elf.needed) {
      const std::string name = base_name(needed);
      if (!considered_.insert(name).second || is_nvidia_driver(name) || is_libpython(name)) continue;
      if (matching_pattern(rules_.manifest.exclude, name) != nullptr) continue;
      const size_t before = trial_.siblings.size();
      offer_copies(name, false);
      if (trial_.siblings.size() == before) offer_copies(name, true);
    }
  }

  void offer_copies(const std::string& name, bool in_conflict) {
    for (const auto& [distribution, via, conflict] : required_) {
      if (conflict.empty() == in_conflict) continue;
      for (const std::string& path : distribution->libraries_named(name)) {
        trial_.siblings.push_back({.distribution = distribution->name,
                                   .via = split_list(via, " "),
                                   .dir = normal_path(folder_of(path)),
                                   .libraries = {name},
                                   .origin = {.place = distribution->is_installed ? "--site-packages" : "--with"}});
      }
    }
  }

  Manifest manifest_from(const Resolution& resolution) const {
    std::map<std::string, Copies> copies;
    for (const SiblingRule& rule : std::span(trial_.siblings).subspan(rules_.manifest.siblings.size())) {
      copies[rule.libraries.front()].push_back(&rule);
    }
    std::map<std::string, Copies> reached;  // Has each name that an offered copy answers.
    std::set<std::string> missing;
    for (const Binary* binary : resolution.binaries) {
      for (const Need& need : binary->needs) {
        const std::string name = base_name(need.name);
        if (need.supplier == Supplier::missing) missing.insert(name);
        if (need.sibling == nullptr || !contains(copies[name], need.sibling)) continue;
        Copies& ways = reached[name];
        if (need.reached && !contains(ways, need.sibling)) ways.push_back(need.sibling);
      }
    }
    Manifest manifest = rules_.manifest;
    for (const auto& [name, ways] : reached) {
      if (ways.empty()) add_sibling(manifest, *shared_copy(copies.at(name)));
      for (const SiblingRule* rule : ways) add_sibling(manifest, *rule);
    }
    for (const std::string& name : missing) {
      if (rules_.system != nullptr || passes_on(name, required_, installed_) == nullptr) continue;
      manifest.exclude.push_back({name, {.place = std::string(passed_on_place)}});
    }
    return manifest;
  }

  /// The copy that another distribution than its owner reaches, or else the first.
  const SiblingRule* shared_copy(const Copies& copies) const {
    if (copies.size() == 1) return copies.front();
    const SiblingRule* chosen = copies.front();
    for (const RequiredDistribution& user : required_) {
      const auto reaches_a_copy = [&](const ElfFile& elf, const std::string& path) {
        for (const std::string& entry : elf.search_path()) {
          const std::string folder =
              folder_reached(portable_spelling(entry, rules_.target.libc), folder_of(site_path(path)));
          for (const SiblingRule* copy : copies) {
            if (copy->distribution == user.distribution->name || site_path(copy->dir) != folder) continue;
            chosen = copy;
            return true;
          }
        }
        return false;
      };
      if (any_library_of(*user.distribution, reaches_a_copy)) break;
    }
    return chosen;
  }

  const std::vector<Distribution>& installed_;
  const ResolveRules& rules_;
  const std::vector<RequiredDistribution> required_;
  Manifest trial_;
  std::set<std::string> considered_;  // The wheel's own names count, since no sibling is offered for those.
};

}  // namespace

Manifest with_inferred_siblings(const WheelContents& wheel, const std::vector<Distribution>& installed,
                                const std::vector<Binary>& binaries, const ResolveRules& rules) {
  return SiblingFinder(wheel, installed, rules).find(binaries);
}

bool is_partial(const std::vector<Distribution>& installed) {
  return !installed.empty() && std::ranges::none_of(installed, &Distribution::is_installed);
}

const Distribution* passes_on(const std::string& library, const std::vector<RequiredDistribution>& required,
                              const std::vector<Distribution>& installed) {
  if (!is_partial(installed)) return nullptr;
  const auto is_absent = [&](const Requirement& requirement) {
    return extras_in_marker(requirement.marker).empty() && find_distribution(installed, requirement.name) == nullptr;
  };
  const auto needs_it = [&](const ElfFile& elf, const std::string& /*path*/) { return contains(elf.needed, library); };
  for (const RequiredDistribution& each : required) {
    const Distribution& distribution = *each.distribution;
    if (std::ranges::any_of(distribution.requirements(), is_absent) && any_library_of(distribution, needs_it)) {
      return &distribution;
    }
  }
  return nullptr;
}

std::string folder_label(const SiblingRule& sibling) {
  const std::string folder = site_path(sibling.dir);
  if (folder == site_path(""))
    return fmt::format("site-packages itself, where `{}` is installed", sibling.distribution);
  if (is_in_site_packages(folder)) return "`" + sibling.dir + "`";
  const std::string from_prefix = relative_path(site_path("../../.."), folder);
  return fmt::format("the environment's {}, where `{}` is installed",
                     from_prefix.empty() ? "top folder" : "`" + from_prefix + "`", sibling.distribution);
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

}  // namespace truewheel
