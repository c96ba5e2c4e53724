#include "bundler/plan/extra_links.h"
#include "bundler/abi/modules.h"

#include <unordered_set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/declarations.h"
#include "bundler/audit/declared_libraries.h"
#include "bundler/contents/member_places.h"
#include "bundler/loader/search_order.h"
#include "formats/elf/library_names.h"
#include "formats/elf/path_tokens.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

using BinariesByName = std::unordered_multimap<std::string, const Binary*>;

/// The root, and all that it needs or may open, at any depth.
std::vector<const Binary*> loaded_with(const Binary& root, const BinariesByName& by_file_name) {
  std::vector<const Binary*> loaded{&root};
  std::unordered_set<const Binary*> seen{&root};
  for (size_t next = 0; next < loaded.size(); ++next) {
    const Binary& binary = *loaded[next];
    for_needs_and_openings(binary, [&](const Need& need) {
      if (need.binary != nullptr && seen.insert(need.binary).second) loaded.push_back(need.binary);
    });
    for (const std::string& name : binary.dlopen_names) {
      const auto [first, last] = by_file_name.equal_range(name);
      for (auto opened = first; opened != last; ++opened) {
        if (seen.insert(opened->second).second) loaded.push_back(opened->second);
      }
    }
  }
  return loaded;
}

bool needs_libpython(const Binary* binary) {
  return std::ranges::find(binary->needs, Supplier::python, &Need::supplier) != binary->needs.end();
}

/// Takes over the library's needs for libpython, and its way to the environment's own `lib` folder.
void take_over_libpython(const Binary& library, ExtraLinks& program) {
  for (const Need& need : library.needs) {
    if (need.supplier == Supplier::python) program.needs.insert(base_name(need.name));
  }
  if (!library.is_member()) return;
  for (const std::string& folder : folders_in_wheel(library.search_path.certain(), library.member)) {
    if (!is_in_site_packages(folder)) add_unique(program.folders, folder);
  }
}

bool loads_everywhere(const Binary& library) {
  const auto is_certain = [](const Need& need) {
    return need.supplier == Supplier::wheel || need.supplier == Supplier::system;
  };
  return std::ranges::all_of(with_needs(library),
                             [&](const Binary* binary) { return std::ranges::all_of(binary->needs, is_certain); });
}

/// glibc's `dlopen` searches the caller's path for a file of that name, and knows a loaded library by its SONAME too.
/// musl's searches only the program's path, and knows a loaded library by its file's name.
bool is_found_only_when_loaded(const Binary& library, const std::string& name, Libc libc) {
  if (name == base_name(library.member)) return libc == Libc::musl;
  if (libc == Libc::musl || name != library.elf->soname) return false;
  if (library.declaration != nullptr)
    return !library.declaration->rename && !contains(library.declaration->aliases, name);
  return library.is_member() || library.is_opened_by_soname;
}

/// Linked files share one scope, in which the first definition of a name serves them all. Plugins that are opened each
/// have their own, and often define the same names.
bool share_a_definition(const Binary& left, const Binary& right) {
  bool is_shared = false;
  left.elf->exports.for_each([&](const Export& symbol) {
    const bool is_linkers = any_glob_matches({"_init", "_fini", "_end", "_edata", "__bss_*", "_bss_end__", "__end__"},
                                             std::string(symbol.name));
    is_shared = is_shared || (!symbol.weak && !right.elf->exports.named(symbol.name).empty() && !is_linkers);
  });
  return is_shared;
}

void link_to_opened(const Binary& opener, const Binary& library, const std::string& name, Libc libc,
                    ExtraLinks& links) {
  links.opened.push_back(&library);
  add_unique(links.folders, installed_folder(library.member));
  const std::vector<const Binary*> linked = with_needs(opener);
  if (!is_found_only_when_loaded(library, name, libc) || contains(linked, &library) || !loads_everywhere(library))
    return;
  const auto clashes = [&](const Binary* other) { return other != &library && share_a_definition(library, *other); };
  if (std::ranges::none_of(linked, clashes) && std::ranges::none_of(links.opened, clashes)) {
    links.preloads.insert(base_name(library.member));
    return;
  }
  for (const Binary* other : links.opened) {
    if (clashes(other)) links.preloads.erase(base_name(other->member));
  }
}

void link_openings_of(const Binary& opener, Libc libc, ExtraLinks& links) {
  const bool keeps_path = opener.is_member() && !opener.declared_search_path &&
                          std::ranges::all_of(opener.search_path.entries, starts_at_origin);
  for (const Opening& opening : opener.opens) {
    const Binary* library = opening.binary;
    const bool stays = library == nullptr || library->is_member();
    if (opening.reached && keeps_path && stays && libc == Libc::glibc) continue;
    if (opening.sibling != nullptr) add_unique(links.folders, site_path(opening.sibling->dir));
    if (library == nullptr) continue;
    // A companion is no reason to refuse a wheel that has it on the other side of site-packages.
    if (stays && is_in_site(library->member) != is_in_site(opener.member)) continue;
    link_to_opened(opener, *library, opening.name, libc, links);
  }
}

}  // namespace

void link_opened_libraries(const Resolution& resolution, const Manifest& manifest, ExtraLinksByBinary& links) {
  std::unordered_map<const LibraryRule*, const Binary*> declared;
  for (const Binary* binary : resolution.binaries) {
    if (binary->declaration != nullptr) declared.emplace(binary->declaration, binary);
  }
  const OpenedLibraries opened(manifest.libraries);
  for (const Binary* binary : resolution.binaries) {
    std::vector<std::string>& folders = links[binary].folders;
    for (const LibraryRule* rule : opened.opened_by(*binary)) {
      const auto library = declared.find(rule);
      if (library == declared.end() || is_copy_of(*binary, *rule, library->second->member)) continue;
      link_to_opened(*binary, *library->second, rule->name, resolution.target.libc, links[binary]);
    }
    for (const SiblingRule& rule : manifest.siblings) {
      if (opens(*binary, rule)) add_unique(folders, site_path(rule.dir));
    }
  }
}

void link_openings(const Resolution& resolution, ExtraLinksByBinary& links) {
  for (const Binary* binary : resolution.binaries) link_openings_of(*binary, resolution.target.libc, links[binary]);
}

void link_bundled_openers(const Resolution& resolution, ExtraLinksByBinary& links) {
  std::map<std::string, std::vector<const Binary*>> by_folder;
  for (const Binary* library : resolution.binaries) {
    // A profile gives the search paths that its libraries need.
    if (library->declaration == nullptr || library->declaration->origin.kind == Origin::Kind::profile) continue;
    by_folder[installed_folder(library->member)].push_back(library);
  }
  for (const Binary* opener : resolution.binaries) {
    if (opener->is_member() || !calls_dlopen(*opener->elf)) continue;
    for (const auto& [folder, libraries] : by_folder) {
      const bool has_others = libraries.size() > 1 || libraries.front() != opener;
      if (has_others && is_in_site_packages(folder) == is_in_site(opener->member)) {
        add_unique(links[opener].folders, folder);
      }
    }
  }
}

void link_programs_to_libpython(const Resolution& resolution, ExtraLinksByBinary& links) {
  if (std::ranges::none_of(resolution.binaries, needs_libpython)) return;
  BinariesByName by_file_name;
  for (const Binary* binary : resolution.binaries) by_file_name.emplace(base_name(binary->member), binary);
  for (const Binary* root : resolution.binaries) {
    if (root->in_interpreter || !root->is_outside_python() || needs_libpython(root)) continue;
    for (const Binary* library : loaded_with(*root, by_file_name)) {
      if (library->in_interpreter && needs_libpython(library)) take_over_libpython(*library, links[root]);
    }
  }
}

}  // namespace truewheel
