#include "bundler/audit/dlopen.h"

#include <fmt/core.h>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/declarations.h"
#include "bundler/policy/special_libraries.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

std::string toml_list(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted;
  quoted.reserve(texts.size());
  for (const std::string& text : texts) {
    quoted.push_back('"' + replace_all(replace_all(text, "\"", "\\\""), "${", "$${") + '"');
  }
  return "[" + join(quoted, ", ") + "]";
}

/// The manifest lines that account for the names. `binary` opens the first of them.
std::string dlopen_remedy(const Binary& binary, const std::vector<std::string>& names) {
  const std::string_view them = names.size() == 1 ? "it" : "them";
  std::string text = fmt::format("To bundle {}, add to the manifest:\n  [[library]]\n  name = \"{}\"\n",
                                 names.size() == 1 ? "it" : "one", names.front());
  if (binary.is_member()) text += fmt::format("  needed-by = {}\n", toml_list({binary.member}));
  text += fmt::format("Or, if the user's system supplies {}:\n  exclude = {}\n", them, toml_list(names));
  return text + fmt::format("If the package works without {}, write `optional-plugins` in place of `exclude`.", them);
}

class Suppliers {
 public:
  Suppliers(const Resolution& resolution, const Target& target, const Manifest& manifest)
      : target_(target), manifest_(manifest) {
    for (const Binary* binary : resolution.binaries) {
      if (!binary->member.empty()) {
        folders_.emplace(base_name(binary->member), folder_of(installed_path(binary->member)));
      }
      if (binary->declaration != nullptr) known_.insert(base_name(binary->member));
      // A name that something links is loaded already, or else is reported as a need.
      for (const Need& need : binary->needs) {
        const bool is_renamed =
            need.binary != nullptr && !need.binary->member.empty() && base_name(need.binary->member) != need.name;
        if (!is_renamed) known_.insert(need.name);
      }
    }
    for (const LibraryRule& library : manifest.libraries) {
      if (library.injected) continue;  // It must be within reach.
      known_.insert({library.name, base_name(library.member)});
      known_.insert(library.aliases.begin(), library.aliases.end());
    }
  }

  bool supplies(const std::string& name, const Binary& opener) const {
    const auto from_sibling = [&](const SiblingRule& sibling) { return any_glob_matches(sibling.libraries, name); };
    return known_.contains(name) || is_driver_interface(name) || is_libpython(name) ||
           most_lenient_policy(target_).allows_library(name) || matching_pattern(manifest_.exclude, name) != nullptr ||
           std::ranges::any_of(manifest_.siblings, from_sibling) ||
           matching_pattern(manifest_.optional_plugins, name) != nullptr || is_within_reach(name, opener);
  }

 private:
  /// Through the file's own search path, or the DT_RPATH of the file that loads it.
  bool is_within_reach(const std::string& name, const Binary& opener) const {
    const Binary* loader = opener.elf->runpath ? nullptr : opener.needed_by;
    const auto [first, last] = folders_.equal_range(name);
    return std::any_of(first, last, [&](const auto& place) {
      return has_path_to(opener, place.second) ||
             (loader != nullptr && !loader->elf->runpath && has_path_to(*loader, place.second));
    });
  }

  const Target& target_;
  const Manifest& manifest_;
  std::set<std::string> known_;
  std::multimap<std::string, std::string> folders_;
};

std::vector<std::string> unsupplied_names(const Binary& binary, const Suppliers& suppliers) {
  const auto stem = [](const std::string& name) { return name.substr(0, name.find(".so")); };
  // Code tries several versions of a name, so one version that is supplied does for them all.
  std::set<std::string> supplied_stems;
  for (const std::string& name : binary.dlopen_names) {
    if (suppliers.supplies(name, binary)) supplied_stems.insert(stem(name));
  }
  std::vector<std::string> names = binary.dlopen_names;
  std::erase_if(names, [&](const std::string& name) { return supplied_stems.contains(stem(name)); });
  return names;
}

void audit_filtees(const Binary& binary, const Suppliers& suppliers, Findings& findings) {
  for (const std::string& filtee : binary.elf->filtees) {
    if (suppliers.supplies(filtee, binary)) continue;
    findings
        .add(FindingCode::library_missing, binary.member,
             fmt::format("`{}` is a filter for `{}`, which nothing supplies", binary.label(), filtee), {filtee})
        .remedy =
        fmt::format("A filter's library must keep its name: repair with `--include {}`, or exclude it.", filtee);
  }
}

}  // namespace

void audit_dlopen(const Resolution& resolution, const Target& target, const Manifest& manifest, Findings& findings) {
  const Suppliers suppliers(resolution, target, manifest);
  std::vector<std::pair<const Binary*, std::vector<std::string>>> openers;
  std::vector<std::string> all_names;
  for (const Binary* binary : resolution.binaries) {
    audit_filtees(*binary, suppliers, findings);
    std::vector<std::string> names = unsupplied_names(*binary, suppliers);
    for (const std::string& name : names) add_unique(all_names, name);
    if (!names.empty()) openers.emplace_back(binary, std::move(names));
  }
  if (openers.empty()) return;
  const std::string joint_remedy = dlopen_remedy(*openers.front().first, all_names);
  for (const auto& [binary, names] : openers) {
    Finding& finding = findings.add(
        FindingCode::undeclared_dlopen, binary->member,
        fmt::format("`{}` calls `dlopen` and names {}, which nothing supplies", binary->label(), join_quoted(names)),
        names);
    finding.remedy = dlopen_remedy(*binary, names);
    finding.joint_remedy = joint_remedy;
  }
}

}  // namespace truewheel
