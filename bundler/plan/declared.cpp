#include "bundler/plan/declared.h"

#include "bundler/audit/declarations.h"
#include "bundler/manifest/gpu_targets.h"
#include "bundler/policy/special_libraries.h"
#include "bundler/resolve/resolver.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// A runtime package has `libx.so.1` but not the `libx.so` link, so in `search` a bare name takes a versioned file.
SystemLibraries::Lookup look_up(const LibraryRule& rule, SystemLibraries& system) {
  if (!rule.path.empty()) return system.find(rule.path);
  SystemLibraries::Lookup lookup = system.find(rule.name, rule.search);
  if (!rule.name.ends_with(".so")) return lookup;
  for (const std::string& folder : system.search_folders(rule.search)) {
    for (const std::string& name : list_folder(system.sysroot().resolve(folder).value_or(""))) {
      if (name != rule.name && !name.starts_with(rule.name + ".")) continue;
      const std::string path = join_path(folder, name);
      if (const SystemLibrary* library = system.probe(path).library) return {library, path};
    }
  }
  return lookup;
}

class DeclarationFinder {
 public:
  DeclarationFinder(const WheelContents& wheel, const Target& target, SystemLibraries& system)
      : wheel_(wheel), target_(target), system_(system), found_{.binaries = binaries_of(wheel, target)} {}

  void find_library(LibraryRule& rule, const std::string& lib_dir) {
    const Member* member = member_for(rule, wheel_, lib_dir);
    const auto held =
        member == nullptr ? found_.binaries.end() : std::ranges::find(found_.binaries, member->name, &Binary::member);
    if (held != found_.binaries.end()) {
      held->declaration = &rule;
      return;
    }
    if (rule.origin.kind == Origin::Kind::record) {
      if (!rule.optional || !rule.member.empty()) lost(rule.name);
      return;
    }
    if (is_part_of_glibc(rule.name) || is_libpython(rule.name) || is_nvidia_driver(rule.name)) {
      return found_.problems.add("`{}` ({}) cannot be bundled: it must match the user's system", rule.name,
                                 rule.origin.place);
    }
    rule.member.clear();
    const SystemLibraries::Lookup lookup = look_up(rule, system_);
    if (lookup.library != nullptr) {
      const std::string name = rule.use_soname ? base_name(lookup.library->elf.soname.value_or(rule.name)) : rule.name;
      found_.binaries.push_back({.elf = &lookup.library->elf,
                                 .member = join_path(rule.dest.empty() ? lib_dir : rule.dest, name),
                                 .source = lookup.library->path,
                                 .found_at = lookup.path,
                                 .declaration = &rule});
    } else if (rule.optional) {
      found_.warnings.push_back(
          fmt::format("the optional library `{}` ({}) was not found", rule.name, rule.origin.place));
    } else {
      found_.missing_libraries.push_back(
          {rule.name, fmt::format("`{}` is declared ({}) but was not found.\n{}", rule.name, rule.origin.place,
                                  searched_lines(lookup.searched))});
    }
  }

  void find_file(FileRule& rule) {
    std::set<std::string> members;
    for (const Member* member : members_at(rule.dest, wheel_)) {
      members.insert(member->name);
      if (rule.executable && (member->mode & 0100) == 0) found_.made_executable.push_back(member->name);
    }
    std::vector<std::string> tried;
    if (rule.origin.kind != Origin::Kind::record) tried = system_.sysroot().candidates_for(rule.source);
    for (const std::string& candidate : tried) {
      if (!system_.sysroot().resolve(candidate)) continue;
      take(rule, candidate, rule.dest, members, 0);
      break;
    }
    for (const std::string& recorded : rule.members) {
      if (rule.origin.kind == Origin::Kind::record && !members.contains(recorded)) lost(recorded);
    }
    rule.members.assign(members.begin(), members.end());
    if (rule.origin.kind != Origin::Kind::record) judge_file(rule, tried);
  }

  Declared result() { return std::move(found_); }

 private:
  void lost(const std::string& name) {
    found_.problems.add("an earlier repair put `{}` in the wheel and it is gone; declare it again to bundle it anew",
                        name);
  }

  /// Adds the file or folder at `path` as `member`, leaving out other GPUs' kernels and what the wheel has.
  void take(const FileRule& rule, const std::string& path, const std::string& member, std::set<std::string>& members,
            int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) fail("`{}` is over {} folders deep; is there a cycle of symlinks?", path, deepest);
    const std::optional<std::string> source = system_.sysroot().resolve(path);
    if (!source) return found_.problems.add("`{}` ({}) is a symlink to nothing", path, rule.origin.place);
    if (!is_plain_relative_path(member) || !is_utf8(member)) {
      return found_.problems.add("`{}` ({}) has a name that a wheel cannot hold", path, rule.origin.place);
    }
    if (is_folder(*source)) {
      for (const std::string& name : list_folder(*source)) {
        take(rule, join_path(*source, name), join_path(member, name), members, depth + 1);
      }
      return;
    }
    const std::vector<std::string> named = gpu_targets_in(member.substr(rule.dest.size()));
    const auto wanted = [&](const std::string& target) { return any_gpu_target_matches(rule.gpu_archs, target); };
    if (!rule.gpu_archs.empty() && !named.empty() && std::ranges::none_of(named, wanted)) return;
    if (!members.insert(member).second) return;
    found_.files.push_back({member, *source, &rule});

    const File file = File::open(*source);
    const std::optional<ElfIdentity> identity = read_elf_identity(file);
    if (!identity || architecture_of(*identity) == nullptr) return;
    const ElfFile& elf = found_.storage.emplace_back(with_context(path, [&] { return read_elf(file); }));
    if (target_.runs(elf)) {
      found_.binaries.push_back({.elf = &elf,
                                 .member = member,
                                 .source = *source,
                                 .found_at = elf.is_program() ? *source : path,
                                 .is_declared_file = true});
    } else if (elf.loadable && rule.executable) {
      found_.problems.add("the program `{}` ({}) is built for {}{}, which the wheel is not for", path,
                          rule.origin.place, architecture_label(elf.identity),
                          elf.libc() == Libc::musl ? " with musl" : "");
    }
  }

  void judge_file(const FileRule& rule, const std::vector<std::string>& tried) {
    const auto report = [&](bool fatal, const std::string& message) {
      if (fatal) found_.problems.add("{}", message);
      if (!fatal) found_.warnings.push_back(message);
    };
    std::vector<std::string> inner_paths;
    inner_paths.reserve(rule.members.size());
    for (const std::string& member : rule.members) inner_paths.push_back(member.substr(rule.dest.size()));
    const std::vector<std::string> lacking = targets_without_kernels(rule, inner_paths);
    const bool exists =
        std::ranges::any_of(tried, [&](const auto& path) { return system_.sysroot().resolve(path).has_value(); });
    if (rule.members.empty() && (!exists || lacking.empty())) {
      report(!rule.optional, fmt::format("`{}` is declared ({}) but its source is {}.\n{}", rule.dest,
                                         rule.origin.place, exists ? "empty" : "not there", searched_lines(tried)));
    } else if (!lacking.empty()) {
      report(rule.every_arch || (rule.members.empty() && !rule.optional),
             fmt::format("`{}` ({}) has no kernels for {}", rule.source, rule.origin.place, join_quoted(lacking)));
    }
  }

  const WheelContents& wheel_;
  const Target& target_;
  SystemLibraries& system_;
  Declared found_;
};

}  // namespace

Declared find_declared(const WheelContents& wheel, const Target& target, const std::string& lib_dir, Manifest& manifest,
                       SystemLibraries& system) {
  DeclarationFinder finder(wheel, target, system);
  for (LibraryRule& rule : manifest.libraries) {
    rule.search.insert(rule.search.end(), manifest.search.begin(), manifest.search.end());
    finder.find_library(rule, lib_dir);
  }
  for (FileRule& rule : manifest.files) finder.find_file(rule);
  return finder.result();
}

std::string searched_lines(const std::vector<std::string>& places) {
  return places.empty() ? "There was nowhere to search." : "Searched:\n  " + join(places, "\n  ");
}

}  // namespace truewheel
