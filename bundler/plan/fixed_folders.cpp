#include "bundler/plan/fixed_folders.h"

#include <unordered_set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/loader/search_order.h"
#include "bundler/policy/special_libraries.h"
#include "formats/elf/path_tokens.h"

namespace truewheel {
namespace {

/// An entry that leads out of the wheel.
struct OutsideEntry {
  const Binary* owner;
  std::string entry;                 // As it would be kept.
  std::vector<std::string> folders;  // Where it leads on this machine.
};

using OutsidePath = std::vector<OutsideEntry>;
using OutsidePaths = std::vector<const OutsidePath*>;

class FixedFolderFinder {
 public:
  FixedFolderFinder(const Resolution& resolution, const Manifest& manifest, SystemLibraries& system,
                    ExtraLinksByBinary& links, std::vector<std::string>& warnings)
      : libc_(resolution.target.libc), manifest_(manifest), system_(system), links_(links), warnings_(warnings) {
    for (const Binary* binary : resolution.binaries) {
      for (const Need& need : binary->needs) {
        if (need.binary == nullptr) continue;
        needers_[need.binary].push_back(binary);
        if (!need.binary->is_member() && base_name(need.binary->member) != need.name) renamed_.insert(need.name);
      }
      paths_.emplace(binary, outside_path(*binary));
    }
  }

  void link(const Binary& binary) {
    for (const OutsideEntry& outside : paths_.at(&binary)) {
      if (manifest_.is_fixed_folder(outside.entry)) add_unique(links_[&binary].fixed_folders, outside.entry);
    }
    for (const std::string& name : names_left_to_user(binary)) {
      if (name.starts_with('/')) {
        keep_own_folder(name, binary);
      } else if (!keep_holders(base_name(name), binary)) {
        keep_possible_holders(base_name(name), binary);
      }
    }
    for (const std::string& name : binary.dlopen_names) {
      if (matching_pattern(manifest_.optional_plugins, name) != nullptr && !is_nvidia_driver(name))
        keep_holders(name, binary);
    }
  }

  void warn_of_choices() {
    for (const auto& [entry, warning] : choices_) warnings_.push_back(warning);
  }

 private:
  std::vector<std::string> names_left_to_user(const Binary& binary) const {
    std::vector<std::string> names;
    for (const Need& need : binary.needs) {
      const bool is_optional = need.supplier == Supplier::missing && binary.optional;
      if (need.supplier == Supplier::excluded || is_optional) names.push_back(need.name);
    }
    const auto is_excluded = [&](const std::string& name) {
      return matching_pattern(manifest_.exclude, name) != nullptr;
    };
    std::ranges::copy_if(binary.elf->filtees, std::back_inserter(names), is_excluded);
    std::ranges::copy_if(binary.dlopen_names, std::back_inserter(names), is_excluded);
    std::erase_if(names, is_nvidia_driver);
    return names;
  }

  OutsideEntry outside_entry(const Binary& owner, const std::string& entry) const {
    const std::vector<std::string> folders = folders_on_machine({entry}, owner.found_at, system_);
    const Sysroot& sysroot = system_.sysroot();
    // `..` may follow a link, or a folder that only the build has.
    const std::optional<std::string> resolved = has_text(entry, "..") ? sysroot.resolve(folders.front()) : std::nullopt;
    const std::string kept = resolved.value_or(starts_at_origin(entry) ? normal_path(folders.front()) : entry);
    return {&owner, sysroot.target_path(kept), folders};
  }

  OutsidePath outside_path(const Binary& binary) const {
    OutsidePath path;
    if (binary.declared_search_path) return path;
    for (const std::string& entry : binary.search_path.entries) {
      const bool leads_out = starts_at_origin(entry) ? !binary.is_member() : entry.starts_with('/');
      if (leads_out && (libc_ == Libc::glibc || !has_unportable_token(entry, libc_))) {
        path.push_back(outside_entry(binary, entry));
      }
    }
    return path;
  }

  bool has_private_path(const ElfFile& elf) const { return libc_ == Libc::glibc && elf.runpath.has_value(); }

  /// The paths that the binary's own libraries inherit: its own, and those of all that load it, directly or not.
  OutsidePaths inherited_paths(const Binary& binary) {
    std::vector<const Binary*> loaders{&binary};
    std::unordered_set<const Binary*> seen{&binary};
    OutsidePaths paths;
    for (size_t next = 0; next < loaders.size(); ++next) {
      const Binary* loader = loaders[next];
      if (!has_private_path(*loader->elf) && !paths_.at(loader).empty()) paths.push_back(&paths_.at(loader));
      for (const Binary* needer : needers_[loader]) {
        if (seen.insert(needer).second) loaders.push_back(needer);
      }
    }
    return paths;
  }

  OutsidePaths searched_paths(const Binary& binary) {
    return has_private_path(*binary.elf) ? OutsidePaths{&paths_.at(&binary)} : inherited_paths(binary);
  }

  /// A need that is a path loses its folder, so the search path gains it.
  void keep_own_folder(const std::string& path, const Binary& binary) {
    if (binary.declared_search_path || system_.is_built_in(system_.sysroot().host_path(folder_of(path)))) return;
    keep(outside_entry(binary, folder_of(path)), base_name(path), binary);
  }

  /// One search for a library that the user supplies, and for its needs.
  struct Search {
    const Binary& needer;
    OutsidePaths inherited;
    std::unordered_set<std::string> followed;
  };

  /// Step 1. Returns whether some entry holds the library.
  bool keep_holders(const std::string& name, const Binary& binary) {
    Search search{binary, inherited_paths(binary), {name}};
    return keep_first_holders({&paths_.at(&binary)}, name, search) ||
           keep_first_holders(searched_paths(binary), name, search);
  }

  /// Each path belongs to another way of loading the needer, so each keeps its own first holder.
  bool keep_first_holders(const OutsidePaths& paths, const std::string& name, Search& search) {
    bool is_found = false;
    for (const OutsidePath* path : paths) {
      const auto holder = std::ranges::find_if(
          *path, [&](const OutsideEntry& outside) { return folder_with(name, outside.folders).has_value(); });
      if (holder == path->end()) continue;
      is_found = true;
      const std::string folder = *folder_with(name, holder->folders);
      if (!system_.is_built_in(folder) && keep(*holder, name, search.needer))
        follow_needs(join_path(folder, name), search);
    }
    return is_found;
  }

  std::optional<std::string> folder_with(const std::string& name, const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) {
      if (system_.probe(join_path(folder, name)).library != nullptr) return folder;
    }
    return std::nullopt;
  }

  /// Step 2.
  void follow_needs(const std::string& library, Search& search) {
    const ElfFile& elf = system_.probe(library).library->elf;
    InstalledFolders none(nullptr);
    const std::vector<std::string> own_folders =
        folders_on_machine(read_search_path(elf, libc_, "", none).entries, library, system_);
    for (const std::string& name : elf.needed) {
      if (!search.followed.insert(name).second || is_nvidia_driver(name) || system_.has_built_in(name)) continue;
      if (const std::optional<std::string> folder = folder_with(name, own_folders)) {
        follow_needs(join_path(*folder, name), search);
        continue;
      }
      const bool is_inherited = !has_private_path(elf) && keep_first_holders(search.inherited, name, search);
      if (is_inherited || !renamed_.contains(name)) continue;
      add_unique(
          warnings_,
          fmt::format(
              "`{0}` is left to the user, and had `{1}` only because the wheel loaded it. That is now bundled under "
              "another name; `--include {1}` keeps the name",
              library, name));
    }
  }

  /// Step 3.
  void keep_possible_holders(const std::string& name, const Binary& binary) {
    if (system_.has_built_in(name)) return;
    const auto exists = [&](const std::string& folder) { return system_.sysroot().resolve(folder).has_value(); };
    for (const OutsidePath* path : searched_paths(binary)) {
      for (const OutsideEntry& outside : *path) {
        if (!outside.owner->is_member() || system_.is_built_in(outside.folders.front())) continue;
        if (std::ranges::any_of(outside.folders, exists)) {
          pass_over(outside, name, "a folder that lacks the library on this machine");
        } else if (any_glob_matches({"/tmp/*", "/var/tmp/*"}, normal_path(outside.entry))) {
          pass_over(outside, name, "a temporary folder");
        } else {
          keep(outside, name, binary);
        }
      }
    }
  }

  /// Returns whether the entry stays.
  bool keep(const OutsideEntry& outside, const std::string& name, const Binary& needer) {
    if (!manifest_.is_fixed_folder(outside.entry)) {
      if (!manifest_.finds_fixed_folders) return false;
      if (any_glob_matches({"*/site-packages/*", "*/dist-packages/*"}, outside.entry + "/")) {
        pass_over(outside, name,
                  "in the build's environment. If another wheel supplies the library, pass `--site-packages` in place "
                  "of `--exclude`");
        return false;
      }
      choices_.insert_or_assign(
          outside.entry,
          fmt::format("`{}` stays on the search path, as the way to `{}`. If users do not have that folder, set "
                      "`fixed-folders` in a manifest to those that they do",
                      outside.entry, name));
    }
    add_unique(links_[outside.owner].fixed_folders, outside.entry);
    if (outside.owner != &needer) links_[&needer].inherits_fixed_folder = true;
    return true;
  }

  void pass_over(const OutsideEntry& outside, const std::string& name, std::string_view what_it_is) {
    if (!manifest_.finds_fixed_folders || manifest_.is_fixed_folder(outside.entry)) return;
    choices_.emplace(
        outside.entry,
        fmt::format("`{}` is taken off the search path, though it may be the way to `{}`: it is {}. To keep "
                    "it, list it in a manifest's `fixed-folders`",
                    outside.entry, name, what_it_is));
  }

  Libc libc_;
  const Manifest& manifest_;
  SystemLibraries& system_;
  ExtraLinksByBinary& links_;
  std::vector<std::string>& warnings_;
  std::unordered_map<const Binary*, std::vector<const Binary*>> needers_;
  std::unordered_map<const Binary*, OutsidePath> paths_;
  std::unordered_set<std::string> renamed_;     // The needed names that are bundled under another.
  std::map<std::string, std::string> choices_;  // One warning for each entry. That it stays outranks that it goes.
};

}  // namespace

void link_fixed_folders(const Resolution& resolution, const Manifest& manifest, SystemLibraries& system,
                        ExtraLinksByBinary& links, std::vector<std::string>& warnings) {
  if (manifest.exclude.empty() && manifest.optional_plugins.empty() && manifest.optional_members.empty() &&
      manifest.fixed_folders.empty())
    return;
  FixedFolderFinder finder(resolution, manifest, system, links, warnings);
  for (const Binary* binary : resolution.binaries) finder.link(*binary);
  finder.warn_of_choices();
  // Each file keeps its entries in their old order.
  for (auto& [binary, extra] : links) {
    const std::vector<std::string>& old = binary->search_path.entries;
    std::ranges::stable_sort(extra.fixed_folders, {},
                             [&](const std::string& entry) { return std::ranges::find(old, entry) - old.begin(); });
  }
}

}  // namespace truewheel
