#include "bundler/audit/programs.h"

#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/library_names.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

void audit_mode(const Member& program, Findings& findings) {
  if ((program.mode & 0111) != 0 && program.mode_has_type) return;
  findings.add(FindingCode::program_not_executable, program.name,
               fmt::format("`{}` is a program, but with its mode pip does not make it executable", program.name));
}

void audit_loader(const Member& program, const Target& target, bool is_optional, Findings& findings) {
  const std::string usual = loader_path(*target.architecture, target.libc);
  const std::string loader = normal_path(program.elf->interpreter.value_or(usual));
  if (loader == usual) return;
  const bool some_systems_have_it = any_glob_matches({"/lib/*", "/lib64/*", "/usr/lib/*", "/usr/lib64/*"}, loader);
  findings.add(some_systems_have_it || is_optional ? FindingCode::program_unportable : FindingCode::program_unstartable,
               program.name,
               fmt::format("`{}` is started by the dynamic loader `{}`; users' systems have theirs at `{}`",
                           program.name, loader, usual));
}

/// In `.data/scripts`, installers replace `#!python` with the environment's own, and leave any other line as it is.
void audit_script(const Member& script, Findings& findings) {
  audit_mode(script, findings);
  if (script.shebang.starts_with("python") && scheme_path(script.name).scheme == "scripts") return;
  const std::vector<std::string> words = split_list(script.shebang, " \t");
  const std::string interpreter = words.empty() ? "" : words.front();
  if (script.shebang.ends_with('\r')) {
    findings
        .add(FindingCode::program_unportable, script.name,
             fmt::format("the `#!` line of `{}` ends in a carriage return, which becomes part of a name", script.name))
        .remedy = "Save the script with Unix line endings.";
  } else if (!any_glob_matches({"/bin/*", "/sbin/*", "/usr/bin/*", "/usr/sbin/*"}, interpreter)) {
    findings
        .add(FindingCode::program_unportable, script.name,
             fmt::format("`{}` is started by `{}`, which users' systems may lack", script.name, interpreter))
        .remedy =
        "Start a Python script with `#!python`, in `.data/scripts`, and any other with `#!/usr/bin/env NAME`.";
  }
}

/// A wheel may carry programs for other machines on purpose, or one for each libc, and choose as it runs.
void audit_foreign_program(const Member& program, const Target& target, bool has_counterpart, Findings& findings) {
  const Libc libc = program.elf->libc().value_or(target.libc);
  const bool is_command = is_script(installed_path(program.name));
  if (!is_command && has_counterpart) return;
  const bool says_so =
      has_text(program.name, libc_name(libc)) || (libc == Libc::glibc && has_text(program.name, "gnu"));
  FindingCode code = FindingCode::program_foreign;
  if (architecture_of(program.elf->identity) == target.architecture && !says_so) code = FindingCode::program_unportable;
  if (is_command && !says_so) code = FindingCode::program_unstartable;
  findings.add(code, program.name,
               fmt::format("the program `{}` is built for {}, and the wheel is for {} with {}", program.name,
                           describe_build(program.elf->identity, program.elf->libc()), target.architecture->name,
                           libc_name(target.libc)));
}

}  // namespace

bool is_started(const ElfFile& elf, const std::string& path) {
  const std::string name = base_name(path);
  if (!elf.loadable || !elf.is_program() || is_extension_module(elf, path) || is_named_as_library(path)) return false;
  return elf.interpreter || !has_text(name, ".") || is_script(installed_path(path));
}

void audit_programs(const WheelContents& wheel, const Target& target, const Manifest& manifest, Findings& findings) {
  std::vector<const Member*> foreign;
  std::set<std::string> native_names;
  for (const Member& member : wheel.members) {
    if (!member.shebang.empty()) audit_script(member, findings);
    if (!member.elf || !is_started(*member.elf, member.name)) continue;
    const bool is_optional = matching_pattern(manifest.optional_members, member.name) != nullptr;
    if (target.runs(member)) {
      native_names.insert(base_name(member.name));
      audit_mode(member, findings);
      audit_loader(member, target, is_optional, findings);
    } else if (!is_optional) {
      foreign.push_back(&member);
    }
  }
  for (const Member* program : foreign) {
    audit_foreign_program(*program, target, native_names.contains(base_name(program->name)), findings);
  }
}

}  // namespace truewheel
