#include "bundler/plan/injection.h"

#include <elf.h>
#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/spelling.h"
#include "base/text/text.h"
#include "bundler/audit/declared_libraries.h"
#include "bundler/contents/member_places.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/plan/attribution.h"
#include "bundler/plan/kpack_archives.h"
#include "bundler/plan/platforms.h"
#include "bundler/policy/special_libraries.h"
#include "formats/elf/symbol_versions.h"
#include "formats/python/installed_path.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

constexpr unsigned library_mode = 0755;

std::shared_ptr<const ElfFile> read_library(const std::string& path) {
  const File file = File::open(path);
  if (!read_elf_identity(file)) refuse("`{}` is not an ELF library", path);
  auto elf = std::make_shared<const ElfFile>(with_context(path, [&] { return read_elf(file); }));
  if (!elf->loadable || elf->type != ET_DYN || elf->dynamic.empty() || elf->is_program()) {
    refuse("`{}` is not an ELF library, but a program, an object file or debug information", path);
  }
  return elf;
}

/// The member that installs the library at the place of `name` already. Any other file there is an error.
const Member* held_copy(const EditedWheel& wheel, const std::string& name, const Injection& injection,
                        const SourceFile& source) {
  const std::string place = installed_path(name);
  const std::string file_name = base_name(name);
  for (const Member& member : wheel.contents.members) {
    if (!member.name.ends_with(file_name) || installed_path(member.name) != place) continue;
    if (member.size != source.size || wheel.access.digest(member.name, "sha256") != source.sha256) {
      fail("it already has `{}`, which is a different file from `{}`", member.name, injection.source);
    }
    return &member;
  }
  return nullptr;
}

/// The target of the first tag. Refuses a library that does not run on all of them.
Target require_library_runs(const ElfFile& library, const std::vector<std::string>& platforms) {
  const Libc own_libc = library.libc().value_or(Libc::glibc);
  for (const std::string& platform : platforms) {
    if (target_of_platform(platform, own_libc).runs(library)) continue;
    refuse("the library does not fit a wheel tagged `{}`: it is built for {}", platform,
           describe_build(library.identity, library.libc()));
  }
  return target_of_platform(platforms.front(), own_libc);
}

/// Binaries seldom search a folder that their wheel lacks, so a new one is probably a slip.
void warn_of_new_folder(const WheelContents& wheel, const std::string& member, Plan& plan) {
  const std::string place = installed_folder(member) + "/";
  std::set<std::string> folders;
  for (const Member& held : wheel.members) {
    if (installed_path(held.name).starts_with(place)) return;
    folders.insert(folder_of(held.name));
  }
  const std::string dest = folder_of(member);
  plan.warnings.push_back(fmt::format("`--dest` makes a new folder: `{}` has no `{}`{}", wheel.name.file_name(), dest,
                                      did_you_mean(dest, std::vector<std::string>(folders.begin(), folders.end()))));
}

/// Every library that it needs or may open.
std::vector<std::string> names_used_by(const Binary& library) {
  std::vector<std::string> names;
  for (const auto* list : {&library.elf->needed, &library.elf->filtees, &library.dlopen_names}) {
    names.insert(names.end(), list->begin(), list->end());
  }
  return names;
}

/// A library that was declared before keeps its declaration, and gains the aliases.
void declare_injected(const Binary& library, const Injection& injection, Manifest& kept) {
  auto rule = std::ranges::find(kept.libraries, library.member, &LibraryRule::member);
  if (rule == kept.libraries.end()) {
    rule = kept.libraries.insert(rule, {.name = base_name(library.member), .member = library.member, .injected = true});
  }
  for (const std::string& name : std::span(injection.members).subspan(1)) {
    if (base_name(name) != rule->name) add_unique(rule->aliases, base_name(name));
  }
}

void keep_exclusion(const std::string& name_or_path, const Manifest& given, Manifest& kept) {
  const std::string name = base_name(name_or_path);
  if (const Pattern* pattern = matching_pattern(given.exclude, name)) {
    kept.exclude.push_back(*pattern);
  } else if (matching_pattern(given.exclude, name_or_path) != nullptr) {
    kept.exclude.push_back({name});  // No path of the machine is kept.
  }
}

/// Keeps only that the sibling supplies this name, beside whatever the wheel says of it already.
void keep_sibling(const SiblingRule& sibling, const std::string& name, Manifest& kept) {
  auto rule = std::ranges::find_if(kept.siblings, [&](const SiblingRule& other) {
    return normal_name(other.distribution) == normal_name(sibling.distribution) && other.dir == sibling.dir;
  });
  if (rule == kept.siblings.end()) {
    rule = kept.siblings.insert(
        rule, {.distribution = sibling.distribution, .via = sibling.via, .dir = sibling.dir, .optional = true});
  }
  if (!any_glob_matches(rule->libraries, name)) rule->libraries.push_back(name);
}

/// Keeps the given declarations on which the library relies, so that `check` passes it without them.
void keep_what_it_relies_on(const Binary& library, const Injection& injection, const Manifest& given, Manifest& kept) {
  for (const std::string& member : injection.members) keep_exclusion(base_name(member), given, kept);
  for (const std::string& used : names_used_by(library)) {
    const std::string name = base_name(used);
    keep_exclusion(used, given, kept);
    if (const Pattern* pattern = matching_pattern(given.optional_plugins, name))
      kept.optional_plugins.push_back(*pattern);
    for (const SiblingRule& sibling : given.siblings) {
      if (any_glob_matches(sibling.libraries, name)) keep_sibling(sibling, name, kept);
    }
  }
  if (const Pattern* pattern = matching_pattern(given.optional_members, library.member))
    kept.optional_members.push_back(*pattern);
}

bool has_member_named(const WheelContents& wheel, const std::string& name) {
  return std::ranges::any_of(wheel.members, [&](const Member& member) { return base_name(member.name) == name; });
}

/// Whether the library's own audit depends on a member, however large.
bool uses_members(const Binary& library, const WheelContents& wheel) {
  return std::ranges::any_of(names_used_by(library),
                             [&](const std::string& used) { return has_member_named(wheel, base_name(used)); });
}

/// Whether a binary that passes its audit today could fail it once the library is there.
bool can_break_others(const Binary& library, const Injection& injection, const WheelContents& wheel,
                      const Target& target, const Manifest& given) {
  if (std::ranges::find(given.libraries, base_name(library.member), &LibraryRule::name) != given.libraries.end() ||
      !OpenedLibraries(given.libraries).opened_by(library).empty()) {
    return true;
  }
  if (answers_any_version(*library.elf, target.libc)) return false;

  // It may take the place of a library that has more symbol versions.
  return std::ranges::any_of(injection.members, [&](const std::string& added) {
    const std::string name = base_name(added);
    return most_lenient_policy(target).allows_library(name) || matching_pattern(given.exclude, name) != nullptr ||
           given.sibling_with(name) != nullptr || has_member_named(wheel, name);
  });
}

}  // namespace

Injection read_injection(const std::string& path, const std::string& dest, const std::optional<std::string>& soname,
                         const std::vector<std::string>& aliases) {
  require_accessible(real_path(path).value_or(path));  // It is watched for changes under the path that is copied.
  Injection injection{.elf = read_library(path)};
  injection.source = real_path(path).value_or(path);
  const std::optional<std::string>& own = injection.elf->soname;
  if (!own && !soname) refuse("`{}` has no soname; say what to call it with `--soname`", path);
  if (own && soname && own != soname) refuse("the soname of `{}` is `{}`, not `{}`", path, *own, *soname);
  std::vector<std::string> names{own ? *own : *soname};
  if (is_part_of_glibc(names.front())) refuse("`{}` is part of glibc, and cannot run beside another", names.front());

  const std::string folder = normal_path(trim(dest));
  if (!folder.empty() && !is_plain_relative_path(folder)) {
    refuse("`--dest` must be a folder inside the wheel, not `{}`", dest);
  }
  for (const std::string& alias : aliases) add_unique(names, std::string(trim(alias)));
  for (const std::string& name : names) {
    if (!is_plain_file_name(name)) refuse("`{}` is not a plain file name", name);
    injection.members.push_back(join_path(folder, name));
  }
  return injection;
}

void plan_injection(const EditedWheel& wheel, const Injection& injection, const std::vector<std::string>& platforms,
                    const ManifestSources& declarations, SourceFiles& sources, Plan& plan) {
  sources.read({{injection.source, injection.elf.get()}}, Sysroot());
  const SourceFile& source = sources.at(injection.source);
  const std::string soname = base_name(injection.members.front());

  Binary library{.elf = injection.elf.get(), .member = injection.members.front(), .dlopen_names = source.dlopen_names};
  std::vector<std::string> lacking;
  for (const std::string& name : injection.members) {
    const Member* held = held_copy(wheel, name, injection, source);
    if (held == nullptr) lacking.push_back(name);
    if (held != nullptr && base_name(name) == soname) library.member = held->name;
  }
  if (lacking.empty()) return;

  const Target target = require_library_runs(*injection.elf, platforms);
  warn_of_new_folder(wheel.contents, lacking.front(), plan);
  for (const std::string& name : lacking) {
    plan.additions.push_back({.member = name,
                              .content = FromFile{injection.source, source.dlopen_names, injection.elf},
                              .size = source.size,
                              .mode = library_mode,
                              .reason = base_name(name) == soname ? "injected" : "an alias of " + soname});
  }
  const Manifest given = load_manifest(declarations, wheel.contents, target, Purpose::check);
  Problems problems;
  plan_kpack_archives(wheel.contents, wheel.access, {given, Sysroot(), false}, sources, plan, problems);
  problems.raise_if_any();
  plan_attribution(wheel.contents, sources, plan);

  Manifest kept = recorded_declarations(wheel.contents.declarations);
  declare_injected(library, injection, kept);
  keep_what_it_relies_on(library, injection, given, kept);
  plan_declarations(wheel.contents, kept, plan);

  const bool concerns_all =
      uses_members(library, wheel.contents) || can_break_others(library, injection, wheel.contents, target, given);
  plan.affected = concerns_all ? Affected::all_binaries : Affected::small_binaries;
}

}  // namespace truewheel
