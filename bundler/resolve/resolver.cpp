#include "bundler/resolve/resolver.h"

#include <elf.h>

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "bundler/loader/search_order.h"
#include "bundler/policy/special_libraries.h"
#include "bundler/resolve/library_search.h"
#include "bundler/resolve/mentions.h"
#include "bundler/resolve/same_name.h"
#include "bundler/resolve/wanted_names.h"

namespace truewheel {
namespace {

bool has_place_in_wheel(const Need& need) {
  return need.binary != nullptr && need.binary->kind != Binary::Kind::needed_library;
}

/// One helper may be loaded by several roots, which may answer a need differently. A copy in the wheel wins over one
/// of the machine, any answer wins over none, and the need is reached only if it is from every root.
void merge_need(Need& known, Need found) {
  const bool reached = known.reached && found.reached;
  const Need& hindered = known.hindrance != Hindrance::none ? known : found;
  const std::pair hindrance(hindered.hindrance, hindered.hindrance_member);
  if ((has_place_in_wheel(found) && !has_place_in_wheel(known)) || known.supplier == Supplier::missing)
    known = std::move(found);
  known.reached = reached;
  std::tie(known.hindrance, known.hindrance_member) = hindrance;
}

class Resolver {
 public:
  Resolver(std::vector<Binary> binaries, const ResolveRules& rules) : rules_(rules), search_(rules, result_) {
    result_.target = rules.target;
    result_.is_for_repair = rules.system != nullptr;
    for (Binary& binary : binaries) index(search_.store(std::move(binary)));
  }

  Resolution run() {
    const std::vector<Binary*> given = result_.binaries;
    std::unordered_set<std::string> needed_names;
    for (const Binary* binary : given) needed_names.insert(binary->elf->needed.begin(), binary->elf->needed.end());
    search_.add_unloadable_members(needed_names);
    for (Binary* binary : given) {
      const bool is_helper =
          needed_names.contains(base_name(binary->label())) || needed_names.contains(binary->elf->soname.value_or(""));
      if (!is_helper || binary->is_extension_module() || binary->elf->is_program()) load(*binary);
    }
    for (Binary* binary : given) {
      if (!paths_.contains(binary)) load(*binary);
    }
    gather_bundled();
    if (rules_.system != nullptr && rules_.policy != nullptr) add_mentions(result_, rules_.manifest, *rules_.system);
    return std::move(result_);
  }

 private:
  void index(Binary& binary) {
    result_.binaries.push_back(&binary);
    if (binary.member.empty() || !binary.elf->is_library()) return;
    if (is_hwcaps_build(binary.member)) return;  // The baseline copy is the one to point at.
    by_file_name_[base_name(binary.member)].push_back(&binary);
    if (binary.elf->soname) by_soname_[*binary.elf->soname].push_back(&binary);
    names_in_wheel_.insert(binary.declaration != nullptr ? binary.elf->soname.value_or(base_name(binary.member))
                                                         : base_name(binary.member));
    if (binary.declaration == nullptr) return;
    for (const std::string& alias : binary.declaration->aliases) declared_.emplace(alias, &binary);
    declared_[binary.declaration->name] = &binary;
    if (binary.elf->soname) declared_.emplace(*binary.elf->soname, &binary);
  }

  /// One process that loads a root and nothing else.
  struct Process {
    bool optional = false;
    bool in_interpreter = false;
    bool in_program = false;
    std::deque<LoadedBinary> queue;
    std::unordered_set<const Binary*> queued;
    std::unordered_map<std::string, Need> loaded;
  };

  void load(Binary& root) {
    result_.roots.push_back(&root);
    Process process{.optional = matching_pattern(rules_.manifest.optional_members, root.member) != nullptr,
                    .in_interpreter = !root.is_outside_python(),
                    .in_program = root.is_outside_python() && root.elf->is_program()};
    enqueue({.supplier = Supplier::wheel, .binary = &root, .reached = root.is_member(), .found_at = root.found_at},
            nullptr, process);
    size_t linked = 0;
    for (size_t opener = 0; opener < process.queue.size(); ++opener) {
      for (; linked < process.queue.size(); ++linked) load_needs(process.queue[linked], opener > 0, process);
      if (rules_.policy != nullptr) load_openings(process.queue[opener], process);
    }
  }

  void enqueue(const Need& need, const LoadedBinary* by, Process& process) {
    Binary& binary = *need.binary;
    if (!process.queued.insert(&binary).second) return;
    const bool is_glibc = rules_.target.libc == Libc::glibc;
    process.queue.push_back({{&path_of(binary), by, is_glibc && binary.elf->has_flag(DF_1_NODEFLIB)}, &binary});
    if (is_glibc && binary.elf->soname) process.loaded.emplace(*binary.elf->soname, need);
    binary.optional = binary.optional && process.optional;
    binary.in_interpreter = binary.in_interpreter || process.in_interpreter;
  }

  void load_needs(const LoadedBinary& file, bool came_along, Process& process) {
    Binary& binary = *file.binary;
    for (size_t i = 0; i < binary.elf->needed.size(); ++i) {
      const std::string& name = binary.elf->needed[i];
      const auto earlier = process.loaded.find(name);
      const bool is_loaded = earlier != process.loaded.end();
      Need need = is_loaded ? need_of_loaded(earlier->second, name, file) : resolve_need(name, file);
      need.name = name;
      if (!is_loaded && is_kept_from_system(need, file, process.in_program)) need.hindrance = Hindrance::nodeflib;
      if (came_along && need.supplier == Supplier::driver) leave_driver_to_user(need);
      if (need.supplier != Supplier::missing) process.loaded.emplace(name, need);
      if (need.binary != nullptr) enqueue(need, &file, process);
      if (i < binary.needs.size()) {
        warn_if_ambiguous(binary, binary.needs[i], need);
        merge_need(binary.needs[i], std::move(need));
      } else {
        binary.needs.push_back(std::move(need));
      }
    }
  }

  /// A part of cuDNN links the driver. The user did not ask for that part, so they need not exclude the driver for it.
  void leave_driver_to_user(Need& need) {
    need.supplier = Supplier::excluded;
    result_.excluded[base_name(need.name)].insert(base_name(need.name));
  }

  /// The first root to load a file decides what it opens. A library that has a place in the wheel is a root itself.
  void load_openings(const LoadedBinary& file, Process& process) {
    Binary& binary = *file.binary;
    if (with_openings_.insert(&binary).second) {
      for (const WantedName& wanted : wanted_names(binary, names_in_wheel_, rules_)) {
        binary.opens.push_back(resolve_opening(wanted, file, process));
      }
    }
    for (Opening& opening : binary.opens) {
      if (opening.reached && !process.loaded.contains(opening.name)) {
        opening.reached = search_.in_wheel(opening.name, file).reached;
      }
      if (opening.binary == nullptr || has_place_in_wheel(opening)) continue;
      process.loaded.emplace(opening.name, opening);
      enqueue(opening, &file, process);
    }
  }

  Opening resolve_opening(const WantedName& wanted, const LoadedBinary& file, const Process& process) {
    Opening missing{{.name = wanted.names.front()}, wanted.evidence, wanted.names};
    for (const std::string& name : wanted.names) {
      Need need = resolve_opened_name(name, wanted.evidence, file, process);
      need.name = name;
      if (need.supplier != Supplier::missing) return {std::move(need), wanted.evidence, wanted.names};
      for (const std::string& place : need.searched) add_unique(missing.searched, place);
    }
    return missing;
  }

  Need resolve_opened_name(const std::string& name, Opening::Evidence evidence, const LoadedBinary& file,
                           const Process& process) {
    if (rules_.target.libc == Libc::musl && is_reserved_by_musl(name)) return {.supplier = Supplier::system};
    const bool is_optional = matching_pattern(rules_.manifest.optional_plugins, name) != nullptr;
    if ((is_optional || is_driver_interface(name)) && !declared_.contains(name))
      return {.supplier = Supplier::excluded};
    if (process.loaded.contains(name)) return need_of_loaded(process.loaded.at(name), name, file);
    if (Need in_wheel = search_.in_wheel(name, file); in_wheel.reached) return in_wheel;
    return find_other_supplier(name, file, [&] {
      const Need beside = search_.beside(name, file);
      return beside.binary == nullptr && evidence == Opening::Evidence::note ? search_.on_machine(name, file) : beside;
    });
  }

  bool is_kept_from_system(const Need& need, const LoadedFile& file, bool in_program) const {
    if (!file.skips_built_in_folders || need.supplier != Supplier::system) return false;
    const bool python_has_it = need.name == "libc.so.6" || need.name == "libm.so.6";
    return need.name != rules_.policy->loader && (in_program || !python_has_it);
  }

  /// Two roots give one need two files. An edit can point at only one of them, the one that `merge_need` keeps.
  void warn_if_ambiguous(const Binary& binary, const Need& known, const Need& found) {
    if (known.binary == nullptr || found.binary == nullptr || known.binary == found.binary ||
        (known.reached && found.reached)) {
      return;
    }
    const bool keeps_known = has_place_in_wheel(known) || !has_place_in_wheel(found);
    add_unique(
        result_.warnings,
        fmt::format("`{}` gets `{}` or `{}`, depending on what loads it; it will always get `{}`", binary.label(),
                    known.binary->label(), found.binary->label(), (keeps_known ? known : found).binary->label()));
  }

  const ExpandedPath& path_of(const Binary& binary) {
    const auto [entry, is_new] = paths_.try_emplace(&binary);
    if (!is_new) return entry->second;
    ExpandedPath& path = entry->second;
    path.is_runpath = binary.elf->runpath.has_value();
    path.in_wheel = folders_in_wheel(binary.declared_search_path.value_or(binary.search_path.certain()), binary.member);
    if (rules_.system != nullptr && !(binary.search_path.is_void && rules_.system->is_exact())) {
      path.on_machine = folders_on_machine(binary.search_path.entries, binary.found_at, *rules_.system);
    }
    return path;
  }

  /// The loader does not search again for a name that is loaded. If the first file that needed it had no path to it,
  /// though, this one may have, and then needs no edit.
  Need need_of_loaded(Need need, const std::string& name, const LoadedBinary& file) {
    need.hindrance = Hindrance::none;
    if (need.reached || (!has_place_in_wheel(need) && need.sibling == nullptr)) return need;
    const Need own = search_.in_wheel(name, file);
    need.reached = own.reached && own.binary == need.binary && own.sibling == need.sibling;
    return need;
  }

  /// The first supplier that applies, in the order that resolver.h gives.
  Need resolve_need(const std::string& name, const LoadedBinary& file) {
    if (rules_.target.libc == Libc::musl && is_reserved_by_musl(name)) return resolve_reserved(name, file);
    if (rules_.policy == nullptr) return search_.on_machine(name, file);
    Need in_wheel = search_.in_wheel(name, file);
    if (in_wheel.reached) return in_wheel;
    Need need = find_other_supplier(name, file, [&] { return search_.on_machine(name, file); });
    need.hindrance = in_wheel.hindrance;
    need.hindrance_member = in_wheel.hindrance_member;
    return need;
  }

  /// musl answers such a name with itself. A library of the machine that has the name works once it is bundled under
  /// a hashed one, and the wheel's own cannot be loaded.
  Need resolve_reserved(const std::string& name, const LoadedBinary& file) {
    if (rules_.policy == nullptr) return search_.on_machine(loader_path(*rules_.target.architecture, Libc::musl), file);
    Need from_musl{.supplier = Supplier::system};
    if (name.starts_with("libc.")) return from_musl;
    if (const auto own = by_file_name_.find(name); own != by_file_name_.end()) {
      Binary* const library = own->second.front();
      if (library->declaration != nullptr && !library->is_member() && library->declaration->rename) {
        return {.supplier = Supplier::wheel, .binary = library};
      }
      from_musl.hindrance = Hindrance::reserved_name;
      from_musl.hindrance_member = library->member;
      return from_musl;
    }
    if (rules_.system == nullptr || rules_.system->has_built_in(name) || is_excluded(name, name)) return from_musl;
    const Need on_machine = search_.on_machine(name, file);
    return on_machine.binary != nullptr ? on_machine : from_musl;
  }

  Need find_other_supplier(const std::string& name, const LoadedBinary& file, const std::function<Need()>& search) {
    const std::string file_name = base_name(name);
    if (declared_.contains(file_name)) return {.supplier = Supplier::wheel, .binary = declared_.at(file_name)};
    if (rules_.policy->allows_library(file_name)) return {.supplier = Supplier::system};
    if (const SiblingRule* sibling = rules_.manifest.sibling_with(file_name)) {
      return {.supplier = Supplier::sibling, .sibling = sibling};
    }
    if (is_excluded(name, name) || is_excluded(file_name, name)) return {.supplier = Supplier::excluded};
    if (is_libpython(name)) return {.supplier = Supplier::python};

    Need need = search();
    if (need.binary != nullptr && (is_excluded(need.found_at, name) || is_excluded(need.binary->source, name))) {
      return {.supplier = Supplier::excluded};
    }
    if (is_nvidia_driver(name)) return {.supplier = Supplier::driver};
    prefer_same_named(need, file_name, *file.binary);
    return need;
  }

  bool is_excluded(const std::string& text, const std::string& needed_name) {
    bool excluded = false;
    for (const Pattern& pattern : rules_.manifest.exclude) {
      if (!glob_matches(pattern.glob, text)) continue;
      result_.excluded[pattern.glob].insert(base_name(needed_name));
      excluded = true;
    }
    return excluded;
  }

  /// The wheel may hold a library of that name where no search path leads. That copy is used, unless the machine has
  /// another build, which is then the one that was linked; or unless two differing copies are equally near.
  void prefer_same_named(Need& need, const std::string& name, const Binary& needer) {
    const auto& index = by_file_name_.contains(name) ? by_file_name_ : by_soname_;
    std::vector<Binary*> same_named = index.contains(name) ? index.at(name) : std::vector<Binary*>();
    std::erase(same_named, &needer);
    const auto is_out_of_site = [&](const Binary* other) { return !is_in_site(other->member); };
    if (need.binary != nullptr && !is_out_of_site(&needer)) std::erase_if(same_named, is_out_of_site);
    if (same_named.empty()) return;
    const SameNameChoice choice = choose_same_named(same_named, needer, need.binary, rules_.access);
    if (choice.rival != nullptr) {
      need.searched.push_back(fmt::format("`{}` and `{}` (skipped: they differ, and no search path chooses one)",
                                          choice.chosen->member, choice.rival->member));
    } else if (need.binary != nullptr && !choice.is_linked_build && rules_.manifest.rename) {
      add_unique(result_.warnings,
                 fmt::format("`{}` is bundled for `{}`, though the wheel has another build of it, `{}`",
                             need.binary->source, needer.label(), choice.chosen->member));
    } else {
      need = {.supplier = Supplier::wheel, .binary = choice.chosen};
    }
  }

  /// Appends the libraries of the machine that the final needs lead to, and notes who needs each binary first.
  void gather_bundled() {
    std::unordered_set<const Binary*> listed(result_.binaries.begin(), result_.binaries.end());
    for (size_t next = 0; next < result_.binaries.size(); ++next) {
      Binary* const binary = result_.binaries[next];
      if (matching_pattern(rules_.manifest.optional_members, binary->member) != nullptr) binary->optional = true;
      for (const Need& need : binary->needs) {
        if (need.binary == nullptr) continue;
        if (need.binary->needed_by == nullptr) need.binary->needed_by = binary;
        if (listed.insert(need.binary).second) result_.binaries.push_back(need.binary);
      }
      for (const Opening& opening : binary->opens) {
        if (opening.binary == nullptr || !listed.insert(opening.binary).second) continue;
        opening.binary->needed_by = binary;
        result_.binaries.push_back(opening.binary);
      }
    }
  }

  const ResolveRules& rules_;
  Resolution result_;
  LibrarySearch search_;
  std::unordered_map<std::string, Binary*> declared_;
  std::unordered_map<std::string, std::vector<Binary*>> by_file_name_;
  std::unordered_map<std::string, std::vector<Binary*>> by_soname_;
  std::set<std::string> names_in_wheel_;
  std::unordered_map<const Binary*, ExpandedPath> paths_;
  std::unordered_set<const Binary*> with_openings_;
};

}  // namespace

std::vector<Binary> binaries_of(const WheelContents& wheel, const Target& target) {
  std::vector<Binary> binaries;
  for (const Member& member : wheel.members) {
    if (!target.runs(member)) continue;
    binaries.push_back(
        {.elf = member.elf.get(), .member = member.name, .dlopen_names = member.dlopen_names, .sha256 = member.sha256});
  }
  return binaries;
}

Resolution resolve(std::vector<Binary> binaries, const ResolveRules& rules) {
  return Resolver(std::move(binaries), rules).run();
}

Resolution resolve_in_wheel(const WheelContents& wheel, const Target& target, const Manifest& manifest) {
  return resolve(binaries_of(wheel, target), {target, &most_lenient_policy(target), manifest, nullptr, &wheel});
}

}  // namespace truewheel
