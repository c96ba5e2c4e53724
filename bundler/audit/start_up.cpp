#include "bundler/audit/start_up.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/declarations.h"
#include "bundler/audit/declared_libraries.h"
#include "bundler/contents/member_places.h"
#include "formats/python/source_marks.h"

namespace truewheel {
namespace {

/// The steps after which `dlopen` finds the library by each of its names.
void add_preload_steps(const LibraryRule& rule, const Member& library, Libc libc, std::vector<StartUpStep>& steps) {
  const std::string file = base_name(library.name);
  std::set<std::string> names(rule.aliases.begin(), rule.aliases.end());
  if (libc == Libc::musl) names.insert(file);  // It goes by no SONAME, so only the names of files can be had.
  if (libc == Libc::glibc || rule.name == file) names.insert(rule.name);
  for (const std::string& name : names) {
    StartUpStep step{.member = library.name, .may_fail = rule.optional, .subject = name, .place = rule.origin.place};
    if (libc == Libc::musl || name != library.elf->soname) {
      step.member = join_path(folder_of(library.name), "preload-" + name);
      const ElfIdentity& identity = library.elf->identity;
      step.stub = libc == Libc::musl || name == file ? NameStub{{}, name, identity} : NameStub{name, file, identity};
    }
    steps.push_back(std::move(step));
  }
}

bool is_module_name(std::string_view name) {
  const auto is_part = [](char byte) {
    return is_letter_or_digit(byte) || byte == '_' || static_cast<uint8_t>(byte) >= 0x80;
  };
  return !name.empty() && std::ranges::all_of(name, is_part);
}

/// The wheel's modules by their path from site-packages without a suffix, such as `a/b` or `a/__init__`.
std::map<std::string, FirstModule> modules_by_stem(const WheelContents& wheel) {
  std::map<std::string, FirstModule> modules;
  for (const Member& member : wheel.members) {
    const bool is_extension = member.elf && member.name.ends_with(".so") && !member.elf->module_initialisers.empty() &&
                              (stem_of(member.name) == "__init__" || is_extension_module(*member.elf, member.name));
    if (!is_extension && base_name(member.name) != stem_of(member.name) + ".py") continue;
    const std::string path = path_from_site(member.name);
    const std::string stem = join_path(folder_of(path), stem_of(path));
    if (!std::ranges::all_of(split(stem, '/'), is_module_name)) continue;
    if (!is_extension) {
      modules.try_emplace(stem, FirstModule{FirstModule::Kind::source, member.name});
    } else if (base_name(stem) == "__init__") {
      modules.insert_or_assign(stem, FirstModule{FirstModule::Kind::compiled_package, member.name});
    } else {
      modules.insert_or_assign(stem, FirstModule{FirstModule::Kind::extension, member.name});
    }
  }
  return modules;
}

bool has_step(std::string_view lines, const StartUpStep& step) {
  const std::string path = python_literal(step.path());
  const std::string action = step.variable.empty() ? "CDLL" : python_literal(step.variable);
  return std::ranges::any_of(split_lines(lines), [&](std::string_view line) {
    return !trim(line).starts_with('#') && has_text(line, action) && has_text(line, path);
  });
}

void report_missing_step(const std::string& member, const StartUpStep& step, Findings& findings) {
  const std::string action = fmt::format("{} `{}`", step.variable.empty() ? "load" : "set", step.subject);
  findings
      .add(FindingCode::declared_unreachable, member,
           member.empty() ? fmt::format("the wheel has no module to {}, as is declared ({})", action, step.place)
                          : fmt::format("`{}` does not first {}, as is declared ({})", member, action, step.place),
           {step.subject})
      .remedy = "Repair the wheel with the manifest, which writes the lines that do it.";
}

}  // namespace

std::string StartUpStep::path() const {
  return path_from_site(member);
}

std::vector<StartUpStep> start_up_steps(const WheelContents& wheel, const Manifest& manifest, Libc libc) {
  std::vector<StartUpStep> steps;
  for (const FileRule& rule : manifest.files) {
    if (rule.variables.empty() || members_at(rule.dest, wheel).empty()) continue;
    for (const std::string& name : rule.variables) {
      steps.push_back({.member = rule.dest, .variable = name, .subject = name, .place = rule.origin.place});
    }
  }
  const LibraryMembers members(wheel);
  const std::string lib_dir = manifest.lib_dir.value_or(wheel.name.distribution + ".libs");
  for (const LibraryRule& rule : manifest.libraries) {
    const Member* library = rule.preload ? members.member_for(rule, lib_dir) : nullptr;
    if (library != nullptr) add_preload_steps(rule, *library, libc, steps);
  }
  std::ranges::sort(steps, {}, [](const StartUpStep& step) {
    return std::tuple(step.variable.empty(), step.stub.has_value(), step.subject, step.member);
  });
  return steps;
}

std::vector<FirstModule> first_modules(const WheelContents& wheel, const MemberAccess& access) {
  const std::map<std::string, FirstModule> modules = modules_by_stem(wheel);
  std::map<std::string, bool> known_folders;
  const auto is_package = [&](const std::string& folder) {
    const auto [known, is_new] = known_folders.try_emplace(folder);
    if (const auto init = modules.find(folder + "/__init__"); is_new && init != modules.end()) {
      known->second = init->second.kind != FirstModule::Kind::source ||
                      !only_declares_namespace(access.text_if_readable(init->second.member));
    }
    return known->second;
  };
  const auto is_first = [&](const std::string& stem) {
    const bool is_init = base_name(stem) == "__init__";
    const std::string name = is_init ? folder_of(stem) : stem;
    for (size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
      if (is_package(name.substr(0, slash))) return false;
    }
    return is_package(name) == is_init;  // A package hides a module of its name.
  };

  std::vector<FirstModule> first;
  std::vector<FirstModule> private_extensions;
  for (const auto& [stem, module] : modules) {
    if (!is_first(stem)) continue;
    const bool is_private = module.kind == FirstModule::Kind::extension && base_name(stem).starts_with('_');
    (is_private ? private_extensions : first).push_back(module);
  }
  return first.empty() ? private_extensions : first;
}

void audit_start_up(const WheelContents& wheel, const MemberAccess& access, const Manifest& manifest, Libc libc,
                    Findings& findings) {
  if (!manifest.has_start_up()) return;
  const std::vector<StartUpStep> steps = start_up_steps(wheel, manifest, libc);
  const std::vector<FirstModule> modules = first_modules(wheel, access);
  for (const StartUpStep& step : steps) {
    if (modules.empty()) report_missing_step("", step, findings);
    if (!step.stub || wheel.find(step.member) != nullptr) continue;
    findings.add(FindingCode::declared_missing, step.member,
                 fmt::format("`{}` is preloaded ({}) through `{}`, which is not in the wheel", step.subject, step.place,
                             step.member));
  }
  for (const FirstModule& module : modules) {
    const std::string source = module.kind == FirstModule::Kind::source ? access.text_if_readable(module.member) : "";
    const std::string_view lines = marked_lines(source);
    for (const StartUpStep& step : steps) {
      if (!has_step(lines, step)) report_missing_step(module.member, step, findings);
    }
  }
}

}  // namespace truewheel
