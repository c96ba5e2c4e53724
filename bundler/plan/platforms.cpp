#include "bundler/plan/platforms.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/errors/error.h"
#include "bundler/resolve/resolver.h"
#include "bundler/resolve/violations.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// What one tag promises. Plain `linux` promises nothing, so there the most lenient policy only says which libraries
/// every system has.
struct Promise {
  Target target;
  Policy policy;
  bool binding;
};

Promise promise_of(const std::string& platform, Libc usual_libc) {
  const std::optional<PlatformTag> tag = parse_platform_tag(platform);
  if (!tag || tag->architecture == nullptr) refuse("a wheel tagged `{}` cannot hold Linux binaries", platform);
  const Target target{tag->architecture, tag->libc().value_or(usual_libc)};
  const std::vector<Policy>& policies = policies_for(*target.architecture, target.libc);
  if (!tag->libc() && !policies.empty()) return {target, policies.back(), false};
  const std::optional<Policy> policy = policy_for_tag(*tag);
  if (!policy) refuse("there is no policy for `{}`", platform);
  return {target, *policy, true};
}

std::string describe_build(const ElfFile& elf) {
  const std::string architecture = architecture_label(elf.identity);
  return elf.libc() ? architecture + (elf.libc() == Libc::musl ? " with musl libc" : " with glibc") : architecture;
}

/// One reason for each library, however many binaries need it.
std::vector<std::string> outside_needs(const Resolution& resolution) {
  std::map<std::string, std::vector<std::string>> needers;
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      const bool unmet = contains(std::array{Supplier::missing, Supplier::driver, Supplier::python}, need.supplier);
      if (unmet && !binary->optional) needers[need.name].push_back(binary->member);
    }
  }
  std::vector<std::string> reasons;
  reasons.reserve(needers.size());
  for (const auto& [name, members] : needers) {
    reasons.push_back(fmt::format(
        "neither the wheel nor the tag supplies `{0}`, needed by `{1}`{2}; if something else does, say `--exclude {0}`",
        name, members.front(), members.size() > 1 ? fmt::format(" and {} more", members.size() - 1) : ""));
  }
  return reasons;
}

void add_unusable_needs(const Binary& binary, std::vector<std::string>& reasons) {
  for (const Need& need : binary.needs) {
    if (need.binary == nullptr) continue;
    if (!need.reached) {
      reasons.push_back(
          fmt::format("`{0}` needs `{1}`, but its search path does not lead to `{2}`; if that is always "
                      "loaded first, say `--exclude {1}`",
                      binary.member, need.name, need.binary->member));
    }
    const std::vector<std::string>& defined = need.binary->elf->version_definitions;
    for (const VersionNeed& version : binary.elf->version_needs) {
      if (version.library != need.name || version.weak || contains(defined, version.version)) continue;
      reasons.push_back(fmt::format("`{}` needs the symbol version `{}`, which `{}` lacks", binary.member,
                                    version.version, need.binary->member));
    }
  }
}

/// Why the binaries do not keep the promise: all of them, or `only` that member.
std::vector<std::string> reasons_against(const WheelContents& wheel, const Promise& promise, const TagRules& rules,
                                         const std::string& only = "") {
  const Manifest manifest = load_manifest(rules.declarations, wheel, promise.target, Purpose::check);
  Resolution resolution =
      resolve(binaries_of(wheel, promise.target), {promise.target, &promise.policy, manifest, nullptr});
  if (!only.empty()) std::erase_if(resolution.binaries, [&](const Binary* binary) { return binary->member != only; });

  std::vector<std::string> reasons = outside_needs(resolution);
  if (!only.empty()) add_unusable_needs(*resolution.binaries.at(0), reasons);
  if (!promise.binding) return reasons;
  for (const Violation& violation : violations_of(promise.policy, resolution, rules.check_isa)) {
    reasons.push_back(violation.message);
  }
  return reasons;
}

void refuse_if_any(const std::string& heading, std::vector<std::string> reasons) {
  constexpr size_t most_shown = 40;
  if (const size_t count = reasons.size(); count > most_shown) {
    reasons.resize(most_shown);
    reasons.push_back(fmt::format("and {} more", count - most_shown));
  }
  if (!reasons.empty()) refuse("{}:\n  {}", heading, join(reasons, "\n  "));
}

/// The binaries that must run under any new tag: those that run now, or all when the present tag suits none.
std::vector<const Member*> binaries_that_count(const WheelContents& wheel, const std::optional<Target>& now) {
  std::vector<const Member*> all;
  std::vector<const Member*> running;
  for (const Member& member : wheel.members) {
    if (!member.elf || !member.elf->loadable || architecture_of(member.elf->identity) == nullptr) continue;
    all.push_back(&member);
    if (now && now->runs(*member.elf)) running.push_back(&member);
  }
  return running.empty() ? all : running;
}

}  // namespace

std::vector<std::string> parse_platforms(const std::vector<std::string>& values) {
  std::vector<std::string> platforms;
  for (const std::string& platform : split_list(lowercase(join(values, ".")), ".,")) {
    if (platform != "any" && (!parse_platform_tag(platform) || has_text(platform, "-"))) {
      refuse("`{}` is not a Linux platform tag, such as `manylinux_2_28_x86_64`", platform);
    }
    add_unique(platforms, platform);
  }
  if (platforms.empty() && !values.empty()) refuse("`--plat` needs a tag, such as `manylinux_2_28_x86_64`");
  return platforms;
}

std::vector<std::string> complete_platforms(const std::vector<std::string>& platforms, const WheelContents& wheel) {
  std::vector<std::string> complete;
  for (const std::string& platform : platforms) {
    const std::optional<PlatformTag> tag = parse_platform_tag(platform);
    if (tag && tag->architecture != nullptr && !platform.ends_with(tag->architecture->name)) {
      refuse("installers do not know `{}`: in a tag, that architecture is `{}`", platform, tag->architecture->name);
    }
    if (!tag || tag->architecture != nullptr) {
      add_unique(complete, platform);
    } else if (const std::optional<Target> target = target_if_any(wheel)) {
      add_unique(complete, fmt::format("{}_{}", platform, target->architecture->name));
    } else {
      refuse("`{}` needs an architecture, as in `{}_x86_64`", platform, platform);
    }
  }
  return complete;
}

void require_earned_platforms(const WheelContents& wheel, const TagRules& rules) {
  const std::optional<Target> now = target_if_any(wheel);
  const std::vector<const Member*> binaries = binaries_that_count(wheel, now);
  for (const std::string& platform : rules.platforms) {
    if (platform == "any" && binaries.empty()) continue;
    if (platform == "any") refuse("the wheel does not earn `any`: `{}` is a binary", binaries.front()->name);
    const Promise promise = promise_of(platform, now ? now->libc : Libc::glibc);
    std::vector<std::string> reasons;
    for (const Member* member : binaries) {
      if (promise.target.runs(*member->elf)) continue;
      reasons.push_back(fmt::format("`{}` is built for {}", member->name, describe_build(*member->elf)));
    }
    if (reasons.empty() && promise.binding) reasons = reasons_against(wheel, promise, rules);
    refuse_if_any(fmt::format("the wheel does not earn `{}`", platform), reasons);
  }
}

void require_library_fits(const WheelContents& wheel, const std::string& member, const TagRules& rules) {
  const ElfFile& elf = *std::ranges::find(wheel.members, member, &Member::name)->elf;
  for (const std::string& platform : rules.platforms) {
    const Promise promise = promise_of(platform, elf.libc().value_or(Libc::glibc));
    refuse_if_any(fmt::format("the library does not fit a wheel tagged `{}`", platform),
                  promise.target.runs(elf) ? reasons_against(wheel, promise, rules, member)
                                           : std::vector{"it is built for " + describe_build(elf)});
  }
}

}  // namespace truewheel
