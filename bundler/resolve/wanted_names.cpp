#include "bundler/resolve/wanted_names.h"

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/companions.h"
#include "bundler/policy/library_names.h"
#include "formats/elf/library_names.h"

namespace truewheel {
namespace {

std::vector<std::string> names_held_by(const Binary& binary) {
  if (binary.is_member()) return binary.dlopen_names;
  const File file = File::open(binary.source);
  LibraryNameScanner scanner;
  file.stream(0, file.size(), [&](std::string_view piece) { scanner.feed(piece); });
  return scanner.names(*binary.elf);
}

template <typename Names>
std::vector<std::string> names_matching(const std::string& glob, const Names& names) {
  std::vector<std::string> matching;
  std::ranges::copy_if(names, std::back_inserter(matching), [&](const auto& name) { return glob_matches(glob, name); });
  return matching;
}

/// Each library once, by its SONAME. Of several releases, only the binary's own.
std::vector<std::string> names_beside(const std::string& glob, const Binary& binary, SystemLibraries& system) {
  std::vector<std::string> names;
  for (const std::string& folder : folders_beside(binary)) {
    for (const std::string& name : names_matching(glob, system.names_in(folder))) {
      const SystemLibrary* library = system.probe(join_path(folder, name)).library;
      if (library == nullptr) continue;
      const std::string soname = library->elf.soname.value_or(name);
      if (soname == name || !glob_matches(glob, soname)) add_unique(names, name);
    }
  }
  const auto is_other_release = [own = version_in_name(base_name(binary.source)) + "."](const std::string& name) {
    return !own.starts_with(version_in_name(name) + ".");
  };
  if (!std::ranges::all_of(names, is_other_release)) std::erase_if(names, is_other_release);
  return names;
}

std::vector<std::string> names_left_outside(const Manifest& manifest) {
  std::vector<std::string> names;
  for (const auto* patterns : {&manifest.exclude, &manifest.optional_plugins}) {
    std::ranges::transform(*patterns, std::back_inserter(names), &Pattern::glob);
  }
  for (const SiblingRule& sibling : manifest.siblings) std::ranges::copy(sibling.libraries, std::back_inserter(names));
  return names;
}

std::vector<std::string> names_of_companion(const Companion& companion, const Binary& binary,
                                            const std::vector<std::string>& held, const std::set<std::string>& in_wheel,
                                            const ResolveRules& rules) {
  const std::string& glob = companion.glob;
  std::vector<std::string> names = names_matching(glob, held);
  if (!names.empty() || companion.rule == Companion::Rule::named) return names;
  if (rules.system != nullptr) names = names_beside(glob, binary, *rules.system);
  if (names.empty()) names = names_matching(glob, in_wheel);
  if (!names.empty() || companion.rule == Companion::Rule::present) return names;
  names = names_matching(glob, names_left_outside(rules.manifest));
  return {names.empty() ? glob : names.front()};
}

}  // namespace

std::vector<WantedName> wanted_names(const Binary& binary, const std::set<std::string>& in_wheel,
                                     const ResolveRules& rules) {
  std::vector<WantedName> wanted;
  if (!calls_dlopen(*binary.elf)) return wanted;
  for (const DlopenNote& note : binary.elf->dlopen_notes) {
    if (note.priority == DlopenNote::Priority::required) wanted.push_back({note.names, Opening::Evidence::note});
  }
  const std::vector<Companion> companions = companions_of(binary.elf->soname.value_or(base_name(binary.label())));
  if (companions.empty()) return wanted;
  const std::vector<std::string> held = names_held_by(binary);
  for (const Companion& companion : companions) {
    for (const std::string& name : names_of_companion(companion, binary, held, in_wheel, rules)) {
      const auto has_it = [&](const WantedName& earlier) { return contains(earlier.names, name); };
      if (std::ranges::none_of(wanted, has_it)) wanted.push_back({{name}});
    }
  }
  return wanted;
}

std::vector<std::string> folders_beside(const Binary& binary) {
  std::vector<std::string> folders;
  if (binary.is_member()) return folders;
  for (const std::string* path : {&binary.found_at, &binary.source}) add_unique(folders, folder_of(*path));
  return folders;
}

}  // namespace truewheel
