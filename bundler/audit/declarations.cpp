#include "bundler/audit/declarations.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/declared_libraries.h"
#include "bundler/contents/member_places.h"
#include "bundler/loader/search_order.h"
#include "bundler/manifest/gpu_targets.h"
#include "bundler/resolve/siblings.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// The member that meets the declaration, if it is there.
const Member* audit_library(const LibraryRule& rule, const LibraryMembers& members, const std::string& lib_dir,
                            const Target& target, Findings& findings) {
  const Member* member = members.member_for(rule, lib_dir);
  const auto report_missing = [&](const std::string& name) {
    findings.add(FindingCode::declared_missing, name,
                 fmt::format("`{}` is declared ({}) but is not in the wheel", name, rule.origin.place));
  };
  if (member == nullptr || !target.runs(*member)) {
    // An optional library may have been absent from the start; one that truewheel.json places was there.
    if (!rule.optional || !rule.member.empty()) report_missing(rule.member.empty() ? rule.name : rule.member);
    return nullptr;
  }
  for (const std::string& alias : rule.aliases) {
    const std::string name = join_path(folder_of(member->name), alias);
    if (!members.has_place_of(name)) report_missing(name);
  }
  return member;
}

void audit_libraries(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                     Findings& findings) {
  const LibraryMembers members(wheel);
  const std::string lib_dir = rules.manifest.lib_dir.value_or(wheel.name.distribution + ".libs");
  std::unordered_map<const LibraryRule*, const Member*> present;
  for (const LibraryRule& rule : rules.manifest.libraries) {
    present[&rule] = audit_library(rule, members, lib_dir, rules.target, findings);
  }
  const OpenedLibraries opened(rules.manifest.libraries);
  for (const Binary* binary : resolution.binaries) {
    for (const LibraryRule* rule : opened.opened_by(*binary)) {
      const Member* member = present.at(rule);
      // `audit_dlopen` warns of a file that names an injected library and has no way to it.
      if (member == nullptr || rule->injected || is_copy_of(*binary, *rule, member->name)) continue;
      if (has_path_to(*binary, installed_folder(member->name))) continue;
      findings.add(FindingCode::declared_unreachable, binary->member,
                   fmt::format("`{}` opens `{}`, but its search path does not lead to `{}`", binary->member, rule->name,
                               member->name),
                   {rule->name});
    }
  }
}

void audit_file(const FileRule& rule, const WheelContents& wheel, Findings& findings) {
  const auto report = [&](const std::string& name, const std::string& what) {
    findings.add(FindingCode::declared_missing, name,
                 fmt::format("`{}` is declared ({}) but {}", name, rule.origin.place, what));
  };
  std::set<std::string> present;
  std::vector<std::string> inner_paths;
  for (const Member* member : members_at(rule.dest, wheel)) {
    present.insert(member->name);
    inner_paths.push_back(member->name.substr(rule.dest.size()));
    if (rule.executable && (member->mode & 0100) == 0) report(member->name, "is not executable");
  }
  if (present.empty()) {
    if (!rule.optional || !rule.members.empty()) report(rule.dest, "is not in the wheel");
    return;
  }
  for (const std::string& name : rule.members) {
    if (!present.contains(name)) report(name, "is not in the wheel");
  }
  for (const std::string& glob : rule.origin.kind == Origin::Kind::user ? rule.include : std::vector<std::string>()) {
    const auto is_covered = [&](const std::string& path) { return !path.empty() && glob_covers(glob, path.substr(1)); };
    if (!rule.optional && std::ranges::none_of(inner_paths, is_covered)) report(rule.dest, "has no `" + glob + "`");
  }
  const std::vector<std::string> lacking = targets_without_kernels(rule, inner_paths);
  if (rule.every_arch && !lacking.empty()) report(rule.dest, "has no kernels for " + join_quoted(lacking));
}

}  // namespace

bool has_path_to(const Binary& binary, const std::string& folder) {
  return contains(folders_in_wheel(binary.declared_search_path.value_or(binary.search_path.certain()), binary.member),
                  folder);
}

bool opens(const Binary& binary, const SiblingRule& rule) {
  const auto supplied = [&](const std::string& name) { return !rule.optional && contains(rule.libraries, name); };
  return !binary.elf->dynamic.empty() &&
         (any_glob_matches(rule.needed_by, binary.member) || std::ranges::any_of(binary.dlopen_names, supplied));
}

std::vector<const Member*> members_at(const std::string& dest, const WheelContents& wheel) {
  const std::string inside = dest + "/";
  std::vector<const Member*> found;
  for (const Member& member : wheel.members) {
    if (member.name == dest || member.name.starts_with(inside)) found.push_back(&member);
  }
  return found;
}

std::vector<std::string> targets_without_kernels(const FileRule& rule, const std::vector<std::string>& paths) {
  std::vector<std::string> lacking = rule.gpu_archs;
  for (const std::string& path : paths) {
    const std::vector<std::string> named = gpu_targets_in(path);
    std::erase_if(lacking, [&](const std::string& target) { return any_gpu_target_matches(named, target); });
  }
  return lacking;
}

void audit_declarations(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                        Findings& findings) {
  audit_libraries(wheel, resolution, rules, findings);
  for (const FileRule& rule : rules.manifest.files) audit_file(rule, wheel, findings);
  for (const SiblingRule& rule : rules.manifest.siblings) {
    for (const Binary* binary : resolution.binaries) {
      if (!opens(*binary, rule) || has_path_to(*binary, site_path(rule.dir))) continue;
      findings.add(FindingCode::declared_unreachable, binary->member,
                   fmt::format("`{}` opens libraries of `{}`, but its search path does not lead to {}", binary->member,
                               rule.distribution, folder_label(rule)),
                   {rule.dir});
    }
  }
}

}  // namespace truewheel
