#include "bundler/plan/extra_links.h"

#include <unordered_set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/declarations.h"
#include "bundler/audit/declared_libraries.h"
#include "bundler/loader/search_order.h"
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
    for (const Need& need : binary.needs) {
      if (need.binary != nullptr && seen.insert(need.binary).second) loaded.push_back(need.binary);
    }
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
      links[binary].opened.push_back(library->second);
      add_unique(folders, folder_of(installed_path(library->second->member)));
    }
    for (const SiblingRule& rule : manifest.siblings) {
      if (opens(*binary, rule)) add_unique(folders, site_path(rule.dir));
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
