#include "bundler/plan/declared.h"

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "bundler/audit/declarations.h"
#include "bundler/audit/declared_libraries.h"
#include "bundler/machine/declared_search.h"
#include "bundler/machine/named_places.h"
#include "bundler/manifest/gpu_targets.h"
#include "bundler/resolve/resolver.h"

namespace truewheel {
namespace {

class DeclarationFinder {
 public:
  DeclarationFinder(const WheelContents& wheel, const Target& target, SystemLibraries& system)
      : wheel_(wheel),
        target_(target),
        system_(system),
        members_(wheel),
        found_{.binaries = binaries_of(wheel, target)} {
    for (size_t i = 0; i < found_.binaries.size(); ++i) binary_index_.emplace(found_.binaries[i].member, i);
  }

  void find_library(const LibraryRule& rule, const Manifest& manifest, const std::string& lib_dir) {
    const Member* member = members_.member_for(rule, lib_dir);
    if (member != nullptr && binary_index_.contains(member->name)) {
      found_.binaries[binary_index_.at(member->name)].declaration = &rule;
    } else if (rule.origin.kind == Origin::Kind::wheel) {
      if (!rule.optional || !rule.member.empty()) lost(rule.name);
    } else if (must_come_from_system(rule.name)) {
      found_.problems.add("`{}` ({}) cannot be bundled: it must match the user's system", rule.name, rule.origin.place);
    } else {
      find_on_machine(rule, manifest, lib_dir);
    }
  }

  void find_file(const FileRule& rule) {
    std::set<std::string>& members = found_.file_members[&rule];
    for (const Member* member : members_at(rule.dest, wheel_)) {
      members.insert(member->name);
      if (rule.executable && (member->mode & 0100) == 0) found_.made_executable.push_back(member->name);
    }
    if (rule.origin.kind == Origin::Kind::wheel) {
      for (const std::string& earlier : rule.members) {
        if (!members.contains(earlier)) lost(earlier);
      }
      return;
    }
    const FileLookup lookup = find_declared_file(rule.source, system_.sysroot());
    if (rule.origin.kind == Origin::Kind::user) require_search_was_complete(lookup);
    if (lookup.path) take(rule, *lookup.path, rule.dest, members, 0);
    require_file_complete(rule, members, lookup);
  }

  Declared result() { return std::move(found_); }

 private:
  void lost(const std::string& name) {
    found_.problems.add("an earlier repair put `{}` in the wheel and it is gone; declare it again to bundle it anew",
                        name);
  }

  void find_on_machine(const LibraryRule& rule, const Manifest& manifest, const std::string& lib_dir) {
    std::vector<std::string> search = rule.search;
    search.insert(search.end(), manifest.search.begin(), manifest.search.end());
    const SystemLibraries::Lookup lookup =
        find_declared_library(rule.path.empty() ? rule.name : rule.path, search, system_);
    if (rule.origin.kind == Origin::Kind::user) {
      require_search_was_complete(rule.path.empty() ? rule.name : rule.path, rule.search, lookup, system_);
    }
    if (lookup.library != nullptr) {
      const std::string name = rule.use_soname ? base_name(lookup.library->elf.soname.value_or(rule.name)) : rule.name;
      found_.binaries.push_back({.kind = Binary::Kind::declared_library,
                                 .elf = &lookup.library->elf,
                                 .member = join_path(rule.dest.empty() ? lib_dir : rule.dest, name),
                                 .source = lookup.library->path,
                                 .found_at = lookup.path,
                                 .declaration = &rule});
    } else if (rule.optional) {
      found_.absent.insert(&rule);
      found_.warnings.push_back(
          fmt::format("the optional library `{}` ({}) was not found", rule.name, rule.origin.place));
    } else {
      found_.missing_libraries.push_back({rule.name, rule.origin.place, lookup.searched});
    }
  }

  /// Adds the file or folder at `path` as `member`, leaving out other GPUs' kernels and what the wheel has.
  void take(const FileRule& rule, const std::string& path, const std::string& member, std::set<std::string>& members,
            int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) fail("`{}` is over {} folders deep; is there a cycle of symlinks?", path, deepest);
    const std::optional<std::string> source = system_.sysroot().resolve(path);
    if (!source) {
      found_.problems.add("`{}` ({}) is a symlink to nothing{}", path, rule.origin.place,
                          system_.sysroot().folder().empty() ? "" : " that the target has");
      return;
    }
    if (!is_plain_relative_path(member) || !is_utf8(member)) {
      found_.problems.add("`{}` ({}) has a name that a wheel cannot hold", path, rule.origin.place);
      return;
    }
    if (is_folder(*source)) {
      for (const std::string& name : list_named_folder(*source)) {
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
      found_.binaries.push_back({.kind = Binary::Kind::declared_file,
                                 .elf = &elf,
                                 .member = member,
                                 .source = *source,
                                 .found_at = elf.is_program() ? *source : path});
    } else if (elf.loadable && rule.executable) {
      found_.problems.add("the program `{}` ({}) is built for {}{}, which the wheel is not for", path,
                          rule.origin.place, architecture_label(elf.identity),
                          elf.libc() == Libc::musl ? " with musl" : "");
    }
  }

  void require_file_complete(const FileRule& rule, const std::set<std::string>& members, const FileLookup& lookup) {
    const auto report = [&](bool fatal, const std::string& message) {
      if (fatal) {
        found_.problems.add("{}", message);
      } else {
        found_.warnings.push_back(message);
      }
    };
    std::vector<std::string> inner_paths;
    inner_paths.reserve(members.size());
    for (const std::string& member : members) inner_paths.push_back(member.substr(rule.dest.size()));
    const std::vector<std::string> lacking = targets_without_kernels(rule, inner_paths);
    const bool exists = lookup.path.has_value();
    if (members.empty() && (!exists || lacking.empty())) {
      report(!rule.optional,
             fmt::format("`{}` is declared ({}) but its source is {}.\n{}", rule.dest, rule.origin.place,
                         exists ? "empty" : "not there", searched_lines(lookup.searched)));
    } else if (!lacking.empty()) {
      report(rule.every_arch || (members.empty() && !rule.optional),
             fmt::format("`{}` ({}) has no kernels for {}", rule.source, rule.origin.place, join_quoted(lacking)));
    }
  }

  const WheelContents& wheel_;
  const Target& target_;
  SystemLibraries& system_;
  LibraryMembers members_;
  Declared found_;
  std::unordered_map<std::string, size_t> binary_index_;  // Of the members among `found_.binaries`.
};

}  // namespace

Declared find_declared(const WheelContents& wheel, const Target& target, const std::string& lib_dir,
                       const Manifest& manifest, SystemLibraries& system) {
  DeclarationFinder finder(wheel, target, system);
  for (const LibraryRule& rule : manifest.libraries) finder.find_library(rule, manifest, lib_dir);
  for (const FileRule& rule : manifest.files) finder.find_file(rule);
  return finder.result();
}

}  // namespace truewheel
