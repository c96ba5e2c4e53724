#include "bundler/resolve/library_search.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/resolve/wanted_names.h"
#include "formats/elf/path_tokens.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// The members, by installed path, on which a search for a library would end in failure: a linker script, a link that
/// was installed as text, a program, a folder. glibc passes over libraries of other architectures, and musl does not.
std::map<std::string, std::string> unloadable_members(const WheelContents& wheel, const Target& target,
                                                      const std::unordered_set<std::string>& needed_names) {
  std::map<std::string, std::string> found;
  for (const Member& member : wheel.members) {
    if (!has_text(member.name, ".so") && !needed_names.contains(base_name(member.name))) continue;
    for (std::string folder = folder_of(member.name); !folder.empty(); folder = folder_of(folder)) {
      if (needed_names.contains(base_name(folder))) found.emplace(installed_path(folder), folder);
    }
    if (target.runs(member) && member.elf->is_library()) continue;
    const bool is_foreign = member.elf && architecture_of(member.elf->identity) != target.architecture;
    if (!is_foreign || target.libc == Libc::musl) found.emplace(installed_path(member.name), member.name);
  }
  return found;
}

}  // namespace

LibrarySearch::LibrarySearch(const ResolveRules& rules, Resolution& result)
    : rules_(rules), result_(result), folders_(rules.wheel) {}

Binary& LibrarySearch::store(Binary binary) {
  binary.search_path = read_search_path(*binary.elf, rules_.target.libc, binary.member, folders_);
  Binary& stored = result_.storage.emplace_back(std::move(binary));
  if (!stored.is_member()) by_source_.emplace(stored.source, &stored);
  if (!stored.member.empty() && stored.elf->is_library()) by_place_.emplace(installed_path(stored.member), &stored);
  return stored;
}

void LibrarySearch::add_unloadable_members(const std::unordered_set<std::string>& needed_names) {
  if (rules_.wheel != nullptr) result_.unloadable = unloadable_members(*rules_.wheel, rules_.target, needed_names);
}

Need LibrarySearch::in_wheel(const std::string& name, const LoadedBinary& file) {
  Need need;
  const std::string file_name = base_name(name);
  const FolderVisitor look_in = [&](const std::string& folder) {
    const std::string place = join_path(folder, file_name);
    if (const auto found = by_place_.find(place); found != by_place_.end()) {
      need = {.supplier = Supplier::wheel, .binary = found->second, .reached = true};
    } else if (const auto other = result_.unloadable.find(place); other != result_.unloadable.end()) {
      need = {.hindrance = Hindrance::unloadable_file, .hindrance_member = other->second};
      return true;
    }
    for (const SiblingRule& sibling : rules_.manifest.siblings) {
      if (need.reached || !any_glob_matches(sibling.libraries, file_name) || site_path(sibling.dir) != folder) continue;
      need = {.supplier = Supplier::sibling, .sibling = &sibling, .reached = true};
    }
    return need.reached;
  };
  if (name == file_name) {
    search_wheel(file, rules_.target.libc, look_in);
  } else if (rules_.target.libc == Libc::glibc) {  // musl expands no token in a needed name.
    const std::string& member = file.binary->member;
    const SearchPath path = read_search_path({.rpath = folder_of(name)}, Libc::glibc, member, folders_);
    std::ranges::find_if(folders_in_wheel(path.certain(), member), look_in);
  }
  return need;
}

Need LibrarySearch::on_machine(const std::string& name, const LoadedBinary& file) {
  Need need;
  search_wheel(file, rules_.target.libc, [&](const std::string& folder) {
    const std::string inside = relative_to_site(folder);
    add_unique(need.searched, fmt::format("{} (in the wheel)", inside.empty() ? "." : inside));
    return false;
  });
  if (rules_.system == nullptr) return need;
  SystemLibraries& system = *rules_.system;
  const FolderVisitor look_in = [&](const std::string& folder) {
    // musl keeps a folder's final slash, which then ends the library's `$ORIGIN` too.
    const std::string path = join_path(rules_.target.libc == Libc::musl ? folder + "/" : folder, base_name(name));
    if (need.binary != nullptr) {
      if (need.binary->kind == Binary::Kind::needed_library) add_unique(need.binary->later_candidates, path);
      return false;
    }
    const Probe probe = system.probe(path);
    if (probe.library == nullptr) {
      add_unique(need.searched,
                 probe.rejection.empty() ? folder : fmt::format("{} (skipped: {})", path, probe.rejection));
      return probe.stops_loader && system.is_exact();
    }
    need = {.supplier = Supplier::wheel, .binary = &binary_of(*probe.library, path), .found_at = path};
    return system.is_exact();
  };
  // A name with a slash is a path. If that is dead, or relative to the build's folder, a repair searches for its
  // last part.
  const bool is_path = has_text(name, "/");
  if (is_path && std::ranges::any_of(folders_named_by(name, *file.binary), look_in)) return need;
  if (is_path && system.is_exact()) return need;
  if (std::ranges::none_of(system.search_folders(rules_.manifest.search), look_in)) {
    search_machine(base_name(name), file, rules_.target.libc, system, look_in);
  }
  return need;
}

Need LibrarySearch::beside(const std::string& name, const LoadedBinary& file) {
  if (rules_.system == nullptr || file.binary->is_member()) return {};
  for (const std::vector<std::string>& folders :
       {folders_beside(*file.binary), file.path->on_machine, rules_.system->search_folders(rules_.manifest.search)}) {
    for (const std::string& folder : folders) {
      const std::string path = join_path(folder, name);
      const SystemLibrary* library = rules_.system->probe(path).library;
      if (library != nullptr)
        return {.supplier = Supplier::wheel, .binary = &binary_of(*library, path), .found_at = path};
    }
  }
  return {};
}

std::vector<std::string> LibrarySearch::folders_named_by(const std::string& path, const Binary& needer) const {
  const std::string folder = portable_spelling(folder_of(path), rules_.target.libc);
  if (rules_.target.libc == Libc::musl && rules_.system->is_exact() && starts_at_origin(folder)) return {};
  return folders_on_machine({folder}, needer.found_at, *rules_.system);
}

Binary& LibrarySearch::binary_of(const SystemLibrary& library, const std::string& found_at) {
  if (const auto known = by_source_.find(library.path); known != by_source_.end()) return *known->second;
  return store(
      {.kind = Binary::Kind::needed_library, .elf = &library.elf, .source = library.path, .found_at = found_at});
}

}  // namespace truewheel
