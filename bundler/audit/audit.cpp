#include "bundler/audit/audit.h"

#include "bundler/audit/declarations.h"
#include "bundler/audit/dlopen.h"
#include "formats/elf/layout.h"
#include "bundler/policy/special_libraries.h"
#include "formats/python/installed_path.h"
#include "bundler/resolve/resolver.h"
#include "bundler/resolve/siblings.h"
#include "bundler/resolve/violations.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

void audit_tags(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules, Findings& findings) {
  std::set<std::string> judged;
  for (const std::string& platform : wheel.name.platforms) {
    const std::optional<PlatformTag> tag = parse_platform_tag(platform);
    if (!tag) {
      findings.add("tag-unearned", "", fmt::format("the wheel is tagged `{}` but holds binaries", platform));
      continue;
    }
    if (!tag->libc()) {
      findings.add("tag-not-portable", "", fmt::format("`{}` promises nothing about the user's system", platform));
      continue;
    }
    const TagVerdict verdict = judge_tag(*tag, resolution, rules.check_isa);
    if (!verdict.some_binary_runs) {
      findings.add("wrong-architecture", "", fmt::format("no binary in the wheel runs on `{}`", platform));
    } else if (!verdict.policy) {
      findings.add("tag-unearned", "", fmt::format("`{}` is older than any system with that architecture", platform));
    } else if (!verdict.is_earned() && judged.insert(verdict.policy->name).second) {
      const Policy* best = best_policy(rules.target, resolution, rules.check_isa);
      findings.add("tag-unearned", "",
                   fmt::format("`{}` is not earned:\n{}", platform, explain_violations(verdict.violations, best)));
    }
  }
}

/// The libraries that importing an extension module loads. A plugin that is opened later finds them there.
std::set<const Binary*> loaded_by_imports(const Resolution& resolution) {
  std::vector<const Binary*> pending;
  std::ranges::copy_if(resolution.binaries, std::back_inserter(pending), &Binary::is_extension_module);
  std::set<const Binary*> loaded(pending.begin(), pending.end());
  while (!pending.empty()) {
    const Binary* binary = pending.back();
    pending.pop_back();
    for (const Need& need : binary->needs) {
      if (need.binary != nullptr && need.reached && loaded.insert(need.binary).second) pending.push_back(need.binary);
    }
  }
  return loaded;
}

void audit_versions(const Binary& binary, const Need& need, Findings& findings) {
  const std::vector<std::string>& defined = need.binary->elf->version_definitions;
  for (const VersionNeed& version : binary.elf->version_needs) {
    if (version.library != need.name || version.weak || defined.empty() || contains(defined, version.version)) continue;
    findings.add("library-version", binary.member,
                 fmt::format("`{}` needs the symbol version `{}`, which `{}` lacks", binary.member, version.version,
                             need.binary->member));
  }
}

void audit_needs(const Resolution& resolution, Findings& findings) {
  const std::set<const Binary*> imported = loaded_by_imports(resolution);
  for (const Binary* binary : resolution.binaries) {
    const auto report = [&](std::string_view code, const Need& need, const std::string& which) {
      findings.add(binary->optional ? "optional-unmet" : code, binary->member,
                   fmt::format("`{}` needs `{}`{}", binary->member, need.name, which));
    };
    const bool is_program = binary->elf->is_program();
    for (const Need& need : binary->needs) {
      if (need.binary != nullptr) audit_versions(*binary, need, findings);
      if (need.supplier == Supplier::missing) report("library-missing", need, ", which nothing supplies");
      if (need.supplier == Supplier::driver) report("library-missing", need, ", a driver library that is not excluded");
      if (need.supplier == Supplier::python) {
        report(binary->only_in_programs ? "libpython-program" : "libpython-needed", need, "");
      }
      if ((need.binary == nullptr && need.sibling == nullptr) || need.reached) continue;
      const bool preloaded = !is_program && !imported.contains(binary) && imported.contains(need.binary);
      const std::string place = need.binary != nullptr ? need.binary->member : need.sibling->dir;
      report(preloaded ? "needs-preload" : "library-unreachable", need,
             ", but no search path leads to `" + place + "`");
    }
  }
}

void audit_search_paths(const Resolution& resolution, Findings& findings) {
  for (const Binary* binary : resolution.binaries) {
    std::vector<std::string> entries = binary->elf->search_path();
    std::erase_if(entries, starts_at_origin);
    std::ranges::replace(entries, std::string(), std::string("."));
    std::ranges::copy_if(binary->elf->needed, std::back_inserter(entries),
                         [](const std::string& name) { return has_text(name, "/") && !starts_at_origin(name); });
    if (entries.empty()) continue;
    findings.add("build-path", binary->member,
                 fmt::format("`{}` looks for libraries in {}", binary->member, join_quoted(entries)));
  }
}

/// Copies are known by their build ID, which survives renaming, or else by their SONAME.
void audit_duplicates(const Resolution& resolution, const Manifest& manifest, Findings& findings) {
  std::set<std::string> aliases;
  for (const LibraryRule& library : manifest.libraries) aliases.insert(library.aliases.begin(), library.aliases.end());
  std::map<std::string, std::vector<std::string>> copies;
  for (const Binary* binary : resolution.binaries) {
    const ElfFile& elf = *binary->elf;
    if (!elf.soname || binary->is_extension_module() || aliases.contains(base_name(binary->member))) continue;
    copies[elf.build_id.empty() ? *elf.soname : elf.build_id].push_back(binary->member);
  }
  for (auto& [identity, members] : copies) {
    std::erase_if(members, [](const std::string& member) { return has_text(member, "/glibc-hwcaps/"); });
    if (members.size() > 1) {
      findings.add("duplicate-library", members[0], join_quoted(members) + " are copies of one library");
    }
  }
}

}  // namespace

void audit_binaries(const Resolution& resolution, const Target& target, Findings& findings) {
  for (const Binary* binary : resolution.binaries) {
    const ElfFile& elf = *binary->elf;
    const std::string& label = binary->label();
    const std::vector<std::string> faults = layout_faults(elf);
    for (const std::string& fault : faults) findings.add("elf-damaged", label, fmt::format("`{}`: {}", label, fault));
    if (faults.empty() && largest_page_size(elf) < target.architecture->page_size) {
      findings.add(
          "page-alignment", label,
          fmt::format("`{}` is aligned for pages of {} bytes; some {} kernels use {} KiB pages", label,
                      largest_page_size(elf), target.architecture->name, target.architecture->page_size / 1024));
    }
    if (wants_executable_stack(elf) && !elf.is_program() && !elf.dynamic.empty()) {
      findings.add("executable-stack", label, fmt::format("`{}` asks for an executable stack", label));
    }
    if (is_nvidia_driver(label) || is_nvidia_driver(elf.soname.value_or(""))) {
      findings.add("driver-bundled", label, fmt::format("`{}` is part of NVIDIA's driver", label));
    }
  }
}

void audit_siblings(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                    Findings& findings) {
  if (rules.manifest.siblings.empty()) return;
  const std::vector<Requirement> requirements = requirements_of(Metadata(wheel.metadata));
  for (const SiblingRule& sibling : rules.manifest.siblings) {
    const std::set<std::string> names = names_needed_from(sibling, resolution);
    if (sibling.optional && names.empty()) continue;
    if (!is_required(sibling, requirements)) {
      findings.add("sibling-not-required", "",
                   fmt::format("{} should come from `{}` ({}), but `Requires-Dist` has {}",
                               names.empty() ? join_quoted(sibling.libraries) : join_quoted(names),
                               sibling.distribution, sibling.origin.place,
                               sibling.via.empty() ? "no such entry" : "neither it nor " + join_quoted(sibling.via)));
    }
    if (!rules.installed) continue;
    for (const std::string& fault : faults_of_installed(sibling, wheel, resolution, rules.target, *rules.installed)) {
      findings.add("sibling-mismatch", "", fmt::format("{} ({})", fault, sibling.origin.place));
    }
  }
}

void audit_wheel(const WheelContents& wheel, const AuditRules& rules, Findings& findings) {
  const Resolution resolution = resolve(binaries_of(wheel, rules.target),
                                        {rules.target, &most_lenient_policy(rules.target), rules.manifest, nullptr});
  if (!resolution.binaries.empty()) audit_tags(wheel, resolution, rules, findings);
  audit_needs(resolution, findings);
  audit_declarations(wheel, resolution, rules, findings);
  audit_siblings(wheel, resolution, rules, findings);
  audit_binaries(resolution, rules.target, findings);
  audit_search_paths(resolution, findings);
  audit_duplicates(resolution, rules.manifest, findings);
  audit_dlopen(resolution, rules.target, rules.manifest, findings);
}

}  // namespace truewheel
