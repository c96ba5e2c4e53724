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

class FixedFolderFinder {
 public:
  FixedFolderFinder(const Resolution& resolution, const Manifest& manifest, SystemLibraries& system,
                    ExtraLinksByBinary& links, std::vector<std::string>& warnings)
      : libc_(resolution.target.libc), manifest_(manifest), system_(system), links_(links), warnings_(warnings) {
    for (const Binary* binary : resolution.binaries) {
      for (const Need& need : binary->needs) {
        if (need.binary != nullptr) needers_[need.binary].push_back(binary);
      }
      paths_.emplace(binary, outside_path(*binary));
    }
  }

  void link(const Binary& binary) {
    for (const OutsideEntry& outside : paths_.at(&binary)) {
      if (manifest_.is_fixed_folder(outside.entry)) add_unique(links_[&binary].fixed_folders, outside.entry);
    }
    for (const Need& need : binary.needs) {
      const bool is_left_to_user =
          need.supplier == Supplier::excluded || (need.supplier == Supplier::missing && binary.optional);
      if (is_left_to_user) keep_way_to(need.name, binary, true);
    }
    for (const auto* names : {&binary.elf->filtees, &binary.dlopen_names}) {
      for (const std::string& name : *names) {
        if (matching_pattern(manifest_.exclude, name) != nullptr)
          keep_way_to(name, binary, names == &binary.elf->filtees);
      }
    }
  }

 private:
  OutsideEntry outside_entry(const Binary& owner, const std::string& entry) const {
    std::vector<std::string> folders = folders_on_machine({entry}, owner.found_at, system_);
    const Sysroot& sysroot = system_.sysroot();
    if (!starts_at_origin(entry)) return {&owner, sysroot.target_path(entry), folders};
    // `..` may follow a link, and then only the resolved path is right.
    const std::string folder = has_text(entry, "..") ? sysroot.resolve(folders[0]).value_or(folders[0]) : folders[0];
    return {&owner, normal_path(sysroot.target_path(folder)), folders};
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
  std::vector<const OutsidePath*> inherited_paths(const Binary& binary) {
    std::vector<const Binary*> loaders{&binary};
    std::unordered_set<const Binary*> seen{&binary};
    std::vector<const OutsidePath*> paths;
    for (size_t next = 0; next < loaders.size(); ++next) {
      const Binary* loader = loaders[next];
      if (!has_private_path(*loader->elf) && !paths_.at(loader).empty()) paths.push_back(&paths_.at(loader));
      for (const Binary* needer : needers_[loader]) {
        if (seen.insert(needer).second) loaders.push_back(needer);
      }
    }
    return paths;
  }

  void keep_way_to(const std::string& needed, const Binary& binary, bool is_linked) {
    const std::string name = base_name(needed);
    if (is_nvidia_driver(name) || system_.has_built_in(name)) return;
    if (needed.starts_with('/') && !binary.declared_search_path) {  // The need loses its folder, so the path gains it.
      keep(outside_entry(binary, folder_of(needed)), name);
      return;
    }
    const std::vector<const OutsidePath*> inherited = inherited_paths(binary);
    std::unordered_set<std::string> followed{name};
    if (keep_first_holder(paths_.at(&binary), name, inherited, followed)) return;

    const std::vector<const OutsidePath*> searched =
        has_private_path(*binary.elf) ? std::vector<const OutsidePath*>{&paths_.at(&binary)} : inherited;
    bool is_found = false;
    for (const OutsidePath* path : searched) is_found = keep_first_holder(*path, name, inherited, followed) || is_found;
    if (!is_found && is_linked) {
      for (const OutsidePath* path : searched) keep_absent_folders(*path, name);
    }
    links_[&binary].inherits_fixed_folder |= std::ranges::any_of(searched, [&](const OutsidePath* path) {
      return !path->empty() && !links_[path->front().owner].fixed_folders.empty();
    });
  }

  /// Steps 1 and 2. Returns whether the path has the library.
  bool keep_first_holder(const OutsidePath& path, const std::string& name,
                         const std::vector<const OutsidePath*>& inherited, std::unordered_set<std::string>& followed) {
    for (const OutsideEntry& outside : path) {
      for (const std::string& folder : outside.folders) {
        if (system_.probe(join_path(folder, name)).library == nullptr) continue;
        if (keep(outside, name)) follow_needs(join_path(folder, name), inherited, followed);
        return true;
      }
    }
    return false;
  }

  void follow_needs(const std::string& library, const std::vector<const OutsidePath*>& inherited,
                    std::unordered_set<std::string>& followed) {
    if (inherited.empty()) return;
    const ElfFile& elf = system_.probe(library).library->elf;
    InstalledFolders none(nullptr);
    const std::vector<std::string> own_folders =
        folders_on_machine(read_search_path(elf, libc_, "", none).entries, library, system_);
    for (const std::string& name : elf.needed) {
      if (!followed.insert(name).second || is_nvidia_driver(name) || system_.has_built_in(name)) continue;
      const auto own = std::ranges::find_if(own_folders, [&](const std::string& folder) {
        return system_.probe(join_path(folder, name)).library != nullptr;
      });
      if (own != own_folders.end()) {
        follow_needs(join_path(*own, name), inherited, followed);
      } else if (!has_private_path(elf)) {
        for (const OutsidePath* path : inherited) keep_first_holder(*path, name, inherited, followed);
      }
    }
  }

  /// Step 3.
  void keep_absent_folders(const OutsidePath& path, const std::string& name) {
    for (const OutsideEntry& outside : path) {
      const auto exists = [&](const std::string& folder) { return system_.sysroot().resolve(folder).has_value(); };
      if (!outside.owner->is_member() || std::ranges::any_of(outside.folders, exists)) continue;
      if (any_glob_matches({"/tmp/*", "/var/tmp/*"}, normal_path(outside.entry))) {
        pass_over(outside, name, "a temporary folder");
      } else {
        keep(outside, name);
      }
    }
  }

  /// Returns whether the entry stays.
  bool keep(const OutsideEntry& outside, const std::string& name) {
    if (!manifest_.is_fixed_folder(outside.entry)) {
      if (!manifest_.finds_fixed_folders) return false;
      if (any_glob_matches({"*/site-packages/*", "*/dist-packages/*"}, outside.entry + "/")) {
        pass_over(outside, name,
                  "in the build's environment. If another wheel supplies the library, pass `--site-packages` in place "
                  "of `--exclude`");
        return false;
      }
      warn_once(outside,
                fmt::format("`{}` stays on the search path, as the way to `{}`. If users do not have that folder, set "
                            "`fixed-folders` in a manifest to those that they do",
                            outside.entry, name));
    }
    add_unique(links_[outside.owner].fixed_folders, outside.entry);
    return true;
  }

  void pass_over(const OutsideEntry& outside, const std::string& name, std::string_view what_it_is) {
    if (!manifest_.finds_fixed_folders || manifest_.is_fixed_folder(outside.entry)) return;
    warn_once(outside,
              fmt::format("`{}` is taken off the search path, though it may be the way to `{}`: it is {}. To keep "
                          "it, list it in a manifest's `fixed-folders`",
                          outside.entry, name, what_it_is));
  }

  void warn_once(const OutsideEntry& outside, const std::string& warning) {
    if (warned_of_.insert(outside.entry).second) warnings_.push_back(warning);
  }

  Libc libc_;
  const Manifest& manifest_;
  SystemLibraries& system_;
  ExtraLinksByBinary& links_;
  std::vector<std::string>& warnings_;
  std::unordered_map<const Binary*, std::vector<const Binary*>> needers_;
  std::unordered_map<const Binary*, OutsidePath> paths_;
  std::unordered_set<std::string> warned_of_;
};

}  // namespace

void link_fixed_folders(const Resolution& resolution, const Manifest& manifest, SystemLibraries& system,
                        ExtraLinksByBinary& links, std::vector<std::string>& warnings) {
  if (manifest.exclude.empty() && manifest.optional_members.empty() && manifest.fixed_folders.empty()) return;
  FixedFolderFinder finder(resolution, manifest, system, links, warnings);
  for (const Binary* binary : resolution.binaries) finder.link(*binary);
  // Each file keeps its entries in their old order.
  for (auto& [binary, extra] : links) {
    const std::vector<std::string>& old = binary->search_path.entries;
    std::ranges::stable_sort(extra.fixed_folders, {},
                             [&](const std::string& entry) { return std::ranges::find(old, entry) - old.begin(); });
  }
}

}  // namespace truewheel
