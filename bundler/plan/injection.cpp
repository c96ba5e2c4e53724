#include "bundler/plan/injection.h"

#include <elf.h>

#include <algorithm>
#include <set>

#include "base/text/spelling.h"
#include "bundler/policy/special_libraries.h"
#include "formats/python/installed_path.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/zip/member_reader.h"
#include "repair/wheel/scan.h"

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

/// Whether the wheel installs the library at that place already. Any other file there is an error.
bool has_library(const Wheel& wheel, const std::string& member, const Injection& injection) {
  const std::string place = installed_path(member);
  const std::string file_name = base_name(member);
  for (const ZipEntry& entry : wheel.entries()) {
    if (!entry.name.ends_with(file_name) || installed_path(entry.name) != place) continue;
    MemberReader content(*wheel.archive().file, entry);
    if (!same_bytes(content, File::open(injection.source))) {
      fail("it already has `{}`, which is a different file from `{}`", entry.name, injection.source);
    }
    content.finish();
    return true;
  }
  return false;
}

void read_needed_members(const Wheel& wheel, const ElfFile& library, WheelContents& contents) {
  std::set<std::string> needed;
  for (const std::string& name : library.needed) needed.insert(base_name(name));
  for (Member& member : contents.members) {
    if (member.elf || !needed.contains(base_name(member.name))) continue;
    member = survey_member(wheel, *wheel.find(member.name), SurveyDepth::binaries);
  }
}

/// Binaries seldom search a folder that their wheel lacks, so a new one is probably a slip.
void warn_of_new_folder(const Wheel& wheel, const std::string& member, Plan& plan) {
  const std::string place = folder_of(installed_path(member)) + "/";
  std::set<std::string> folders;
  for (const ZipEntry& entry : wheel.entries()) {
    if (installed_path(entry.name).starts_with(place)) return;
    folders.insert(folder_of(entry.name));
  }
  const std::string dest = folder_of(member);
  plan.warnings.push_back(fmt::format("`--dest` makes a new folder: `{}` has no `{}`{}", base_name(wheel.path()), dest,
                                      did_you_mean(dest, std::vector<std::string>(folders.begin(), folders.end()))));
}

}  // namespace

Injection read_injection(const std::string& path, const std::string& dest, const std::optional<std::string>& soname,
                         const std::vector<std::string>& aliases) {
  Injection injection{.source = path, .elf = read_library(path)};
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
    if (!is_plain_relative_path(name) || has_text(name, "/")) refuse("`{}` is not a plain file name", name);
    injection.members.push_back(join_path(folder, name));
  }
  return injection;
}

void plan_injection(const Wheel& wheel, const Injection& injection, const TagRules& rules, WheelContents& contents,
                    Plan& plan) {
  std::vector<std::string> lacking = injection.members;
  std::erase_if(lacking, [&](const std::string& member) { return has_library(wheel, member, injection); });
  if (lacking.empty()) return;
  warn_of_new_folder(wheel, lacking.front(), plan);

  const std::string soname = base_name(injection.members.front());
  read_needed_members(wheel, *injection.elf, contents);
  for (const std::string& member : lacking) {
    contents.members.push_back(
        {.name = member, .size = injection.elf->size, .mode = library_mode, .elf = injection.elf});
    plan.additions.push_back({.member = member,
                              .source = injection.source,
                              .size = injection.elf->size,
                              .mode = library_mode,
                              .reason = base_name(member) == soname ? "injected" : "an alias of " + soname});
  }
  require_library_fits(contents, lacking.front(), rules);
  if (is_nvidia_driver(soname)) {
    plan.warnings.push_back(
        fmt::format("`{}` is part of NVIDIA's driver, and works only with the same version of it", soname));
  }
}

}  // namespace truewheel
