#include "bundler/plan/linking.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "formats/elf/library_names.h"
#include "formats/elf/path_tokens.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// Whether a member's entry is still there after the repair.
bool stays(const std::string& entry, const ExtraLinks& extra, Libc libc) {
  if (libc == Libc::musl && has_unportable_token(entry, libc)) return false;
  return starts_at_origin(entry) || contains(extra.fixed_folders, entry);
}

/// Whether the user's loader already finds the member that supplies a need, and will go on finding it.
bool is_found_unedited(const Binary& binary, const Need& need, const ExtraLinks& extra, Libc libc) {
  if (need.binary == nullptr || !need.reached || !need.binary->is_member() || !binary.is_member()) return false;
  // A path is not searched for.
  if (has_text(need.name, "/")) return portable_spelling(need.name, libc) == need.name;
  // A file that loses entries may have been loadable on its own through them, so it cannot lean on what loads it.
  return !binary.declared_search_path && std::ranges::all_of(binary.search_path.entries, [&](const std::string& entry) {
    return stays(entry, extra, libc);
  });
}

/// Step 1. Points DT_NEEDED entries at the files that supply them, and returns the folders that the file must search
/// itself.
std::vector<std::string> link_needs(const Binary& binary, const ExtraLinks& extra, Libc libc, Linking& linking) {
  std::vector<std::string> folders;
  for (const Need& need : binary.needs) {
    if (need.supplier == Supplier::python && binary.in_interpreter) {
      linking.edit.remove_needed.push_back(need.name);
      add_unique(linking.reasons, "the interpreter supplies libpython's symbols");
      continue;
    }
    if (need.hindrance == Hindrance::nodeflib) {
      linking.edit.clear_nodeflib = true;
      add_unique(linking.reasons, "it needs libraries of the system");
    }
    if (is_found_unedited(binary, need, extra, libc)) continue;

    const std::string name = base_name(need.binary != nullptr ? need.binary->member : need.name);
    if (name != need.name && need.supplier != Supplier::missing) {
      linking.edit.replace_needed[need.name] = name;
      add_unique(linking.reasons, "the names of the libraries it needs change");
    }
    if (need.binary != nullptr) add_unique(folders, installed_folder(need.binary->member));
    if (need.sibling != nullptr) add_unique(folders, site_path(need.sibling->dir));
  }
  linking.edit.add_needed.assign(extra.needs.begin(), extra.needs.end());
  if (!extra.needs.empty()) linking.reasons.emplace_back("it had libpython through a library that loses it");
  std::ranges::copy(extra.preloads, std::back_inserter(linking.edit.add_needed));
  if (!extra.preloads.empty()) linking.reasons.emplace_back("`dlopen` finds what it opens only once that is loaded");
  for (const std::string& folder : extra.folders) add_unique(folders, folder);
  return folders;
}

/// Whether an entry leads to the file's own folder, wherever that is: `$ORIGIN`, `$ORIGIN/.` and the like.
bool is_own_folder(const std::string& entry) {
  const std::string any_folder = "/any/folder";
  return starts_at_origin(entry) && folder_reached(entry, any_folder) == any_folder;
}

/// Step 2.
std::vector<std::string> kept_entries(const Binary& binary, Libc libc) {
  if (binary.declared_search_path) return *binary.declared_search_path;
  const bool keeps_its_neighbours = binary.is_member() || binary.kind == Binary::Kind::declared_file;
  std::vector<std::string> kept;
  if (keeps_its_neighbours) {
    std::ranges::copy_if(binary.search_path.entries, std::back_inserter(kept),
                         [&](const std::string& entry) { return stays(entry, {}, libc); });
  } else if (calls_dlopen(*binary.elf)) {
    // A bundled library has left the folders that its entries led to, but may open those that are bundled beside it.
    std::ranges::copy_if(binary.search_path.entries, std::back_inserter(kept), is_own_folder);
  }
  return kept;
}

/// The folder that an entry is sure to lead to, or "".
std::string sure_folder(const Binary& binary, const std::string& entry, const std::string& own_folder) {
  return contains(binary.search_path.uncertain, entry) ? "" : folder_reached(entry, own_folder);
}

/// Step 4. A folder listed earlier may hold another library of a needed name. Returns whether the order changed.
bool put_shadowed_folders_first(const Binary& binary, const std::string& own_folder, const LinkingRules& rules,
                                std::vector<std::string>& entries) {
  bool changed = false;
  for (const Need& need : binary.needs) {
    if (need.binary == nullptr) continue;
    const std::string place = installed_path(need.binary->member);
    const auto place_through = [&](const std::string& entry) {
      return join_path(sure_folder(binary, entry, own_folder), base_name(place));
    };
    const auto right = std::ranges::find(entries, place, place_through);
    const auto first = std::find_if(entries.begin(), right,
                                    [&](const auto& entry) { return rules.places.contains(place_through(entry)); });
    if (right == entries.end() || first == right) continue;
    std::rotate(first, right, right + 1);
    changed = true;
  }
  return changed;
}

/// Whether the file already has that search path, under that tag. An empty tag is not the same as none.
bool has_search_path(const ElfFile& elf, const std::vector<std::string>& entries, bool as_runpath) {
  if (entries.empty()) return !elf.rpath && !elf.runpath;
  return entries == elf.search_path() && as_runpath == elf.runpath.has_value();
}

/// Steps 2 to 5.
void link_search_path(const Binary& binary, const std::vector<std::string>& folders, const ExtraLinks& extra,
                      const LinkingRules& rules, Linking& linking) {
  const ElfFile& elf = *binary.elf;
  const std::string old_folder = installed_folder(binary.member);
  const std::string folder = linking.moved_to.empty() ? old_folder : installed_folder(linking.moved_to);
  std::vector<std::string> entries = kept_entries(binary, rules.libc);
  std::set<std::string> covered;
  for (std::string& entry : entries) {
    if (folder != old_folder) entry = origin_entry(folder, folder_reached(entry, old_folder));
    covered.insert(sure_folder(binary, entry, folder));
  }
  const size_t kept = entries.size();
  for (const std::string& wanted : folders) {
    if (!covered.contains(wanted)) entries.push_back(origin_entry(folder, wanted));
  }
  const bool was_reordered = !folders.empty() && put_shadowed_folders_first(binary, folder, rules, entries);
  // A path that only loses entries keeps its tag.
  const bool is_rewritten =
      was_reordered || entries.size() > kept || binary.declared_search_path || !linking.edit.replace_needed.empty();
  for (const std::string& fixed : extra.fixed_folders) add_unique(entries, fixed);
  const bool keeps_tag = !is_rewritten || !extra.fixed_folders.empty() || extra.inherits_fixed_folder;
  const bool as_runpath = keeps_tag ? elf.runpath.has_value() : rules.manifest.runpath;
  if (has_search_path(elf, entries, as_runpath)) return;

  std::vector<std::string> dropped = binary.search_path.entries;
  std::erase_if(dropped, [&](const std::string& entry) { return starts_at_origin(entry) || contains(entries, entry); });
  if (!dropped.empty()) linking.reasons.push_back("it searched the build machine: " + join_quoted(dropped));
  if (is_rewritten) linking.reasons.emplace_back("its search path must lead to its libraries");
  if (!extra.fixed_folders.empty())
    linking.reasons.push_back("it searches the user's " + join_quoted(extra.fixed_folders));
  if (binary.search_path.is_void) linking.reasons.emplace_back("musl ignores a path that has any token but `$ORIGIN`");
  if (linking.reasons.empty()) linking.reasons.emplace_back("its search path leads nowhere");
  linking.edit.search_path.emplace();
  for (const std::string& entry : entries) add_unique(*linking.edit.search_path, entry);
  linking.edit.as_runpath = as_runpath && !entries.empty();
}

}  // namespace

std::optional<std::vector<std::string>> declared_search_path(const std::string& member, const Manifest& manifest,
                                                             const std::string& lib_dir) {
  if (!has_text(base_name(member), ".so")) return std::nullopt;
  const std::string folder = installed_folder(member);
  std::optional<std::vector<std::string>> entries;
  for (const SearchPathRule& rule : manifest.search_paths) {
    if (std::ranges::find(rule.folders, folder, site_path) == rule.folders.end()) continue;
    if (!entries) entries.emplace();
    for (const std::string& dir : rule.dirs) add_unique(*entries, origin_entry(folder, site_path(dir)));
  }
  if (!entries) return entries;
  add_unique(*entries, "$ORIGIN");
  add_unique(*entries, origin_entry(folder, site_path(lib_dir)));
  return entries;
}

Linking plan_linking(const Binary& binary, const ExtraLinks& extra, const LinkingRules& rules, Problems& problems) {
  Linking linking;
  if (binary.elf->dynamic.empty()) return linking;
  const std::vector<std::string> folders = link_needs(binary, extra, rules.libc, linking);

  const std::string installed = installed_path(binary.member);
  const auto site_folder = std::ranges::find_if(folders, is_in_site_packages);
  if (site_folder != folders.end() && is_script(installed) && binary.elf->is_program()) {
    linking.moved_to = join_path(rules.scripts_dir, base_name(binary.member));
  } else if (site_folder != folders.end() && !is_in_site_packages(installed)) {
    problems.add(
        "`{}` needs libraries in `{}`, but it is installed outside site-packages, at no fixed distance from them.\n"
        "Put it inside the package or, if it is a program, in the scripts folder.",
        binary.member, relative_to_site(*site_folder));
  }
  for (const std::string& name : linking.edit.remove_needed) {
    if (std::ranges::find(binary.elf->version_needs, name, &VersionNeed::library) == binary.elf->version_needs.end()) {
      continue;
    }
    problems.add("`{}` needs versioned symbols of `{}`, so that need cannot be removed. Link it without libpython.",
                 binary.label(), name);
  }
  link_search_path(binary, folders, extra, rules, linking);
  for (const std::string& entry : linking.edit.search_path.value_or(std::vector<std::string>())) {
    if (has_text(entry, ":")) {
      problems.add("`{}` must search `{}`, but a search path cannot hold `:`", binary.member, entry);
    }
  }
  for (const std::string& folder : folders) {
    const std::string way = relative_path(installed_folder(binary.member), folder);
    if (has_unportable_token(portable_spelling(way, rules.libc), rules.libc)) {
      problems.add("`{}` must search `{}`, but the loader takes the `$` in it for a token", binary.member, way);
    }
  }
  return linking;
}

}  // namespace truewheel
