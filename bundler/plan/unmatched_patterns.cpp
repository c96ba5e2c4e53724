#include "bundler/plan/unmatched_patterns.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/installed_path.h"

namespace truewheel {

void report_unmatched_patterns(const WheelContents& wheel, const Manifest& manifest, const Resolution& resolution,
                               Problems& problems, std::vector<std::string>& warnings) {
  std::set<std::string> elf_members;
  for (const Binary* binary : resolution.binaries) elf_members.insert(binary->member);
  for (const DamagedMember& damaged : wheel.archive.damaged) elf_members.insert(damaged.member);
  for (const Member& member : wheel.members) {
    if (member.elf) elf_members.insert(member.name);
  }
  std::set<std::string> matched;
  const auto require_match = [&](std::string_view key, const std::string& glob, const Origin& origin) {
    if (origin.kind != Origin::Kind::user || matched.contains(glob)) return;
    const auto matches = [&](const std::string& member) { return glob_matches(glob, member); };
    if (is_glob(glob) ? std::ranges::any_of(elf_members, matches) : elf_members.contains(glob)) {
      matched.insert(glob);
      return;
    }
    problems.add("{}: the `{}` pattern `{}` matches no binary in the wheel", origin.place, key, glob);
  };
  for (const Pattern& pattern : manifest.optional_members) {
    require_match("optional-members", pattern.glob, pattern.origin);
  }
  for (const LibraryRule& rule : manifest.libraries) {
    for (const std::string& glob : rule.needed_by) require_match("needed-by", glob, rule.origin);
  }
  for (const SiblingRule& rule : manifest.siblings) {
    for (const std::string& glob : rule.needed_by) require_match("needed-by", glob, rule.origin);
  }
  for (const SearchPathRule& rule : manifest.search_paths) {
    for (const std::string& folder : rule.folders) require_match("in", join_path(folder, "*"), rule.origin);
    // A profile's folders need not all be there, but a wheel with none of them is another project's.
    const auto is_covered = [&](const Binary* binary) {
      const auto holds = [&](const std::string& folder) {
        return installed_path(binary->member).starts_with(site_path(folder) + "/");
      };
      return binary->is_member() && std::ranges::any_of(rule.folders, holds);
    };
    if (rule.origin.kind != Origin::Kind::profile || std::ranges::any_of(resolution.binaries, is_covered)) continue;
    problems.add("{}: the wheel has no binary in {}, so this profile is not for it; use `truewheel repair`",
                 rule.origin.place, join_quoted(rule.folders));
    break;
  }

  for (const Pattern& pattern : manifest.exclude) {
    if (pattern.origin.kind != Origin::Kind::user || resolution.excluded.contains(pattern.glob)) continue;
    bool opened = false;
    std::string near_miss;
    for (const Binary* binary : resolution.binaries) {
      opened = opened || std::ranges::any_of(binary->dlopen_names,
                                             [&](const auto& name) { return glob_matches(pattern.glob, name); });
      for (const Need& need : binary->needs) {
        if (need.name != pattern.glob && need.name.starts_with(pattern.glob)) {
          near_miss = "; did you mean `" + need.name + "`?";
        }
      }
    }
    if (!opened) {
      warnings.push_back(fmt::format("{}: `{}` matches nothing that would be bundled{}", pattern.origin.place,
                                     pattern.glob, near_miss));
    }
  }
}

}  // namespace truewheel
