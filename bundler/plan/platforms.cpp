#include "bundler/plan/platforms.h"

#include "base/errors/error.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// The binaries that must run under any new tag: those that run now, or all when the present tag suits none.
std::vector<const Member*> binaries_that_count(const WheelContents& wheel, const std::optional<Target>& now) {
  std::vector<const Member*> all;
  std::vector<const Member*> running;
  for (const Member& member : wheel.members) {
    if (!member.is_binary() || architecture_of(member.elf->identity) == nullptr) continue;
    all.push_back(&member);
    if (now && now->runs(member)) running.push_back(&member);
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
    if (tag && tag->architecture != nullptr && !tag->is_armv6 && !platform.ends_with(tag->architecture->name)) {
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

Target target_of_platform(const std::string& platform, Libc usual_libc) {
  const std::optional<PlatformTag> tag = parse_platform_tag(platform);
  if (!tag || tag->architecture == nullptr) refuse("a wheel tagged `{}` cannot hold Linux binaries", platform);
  if (tag->libc() && !policy_for_tag(*tag)) refuse("there is no policy for `{}`", platform);
  return {tag->architecture, tag->libc().value_or(usual_libc)};
}

void require_binaries_run(const WheelContents& wheel, const std::vector<std::string>& platforms) {
  const std::optional<Target> now = target_if_any(wheel);
  const std::vector<const Member*> binaries = binaries_that_count(wheel, now);
  for (const std::string& platform : platforms) {
    if (platform == "any" && binaries.empty()) continue;
    if (platform == "any") refuse("the wheel does not earn `any`: `{}` is a binary", binaries.front()->name);

    const Target target = target_of_platform(platform, now ? now->libc : Libc::glibc);
    Problems problems;
    for (const Member* member : binaries) {
      if (target.runs(*member)) continue;
      problems.add("`{}` is built for {}", member->name, describe_build(member->elf->identity, libc_of(*member)));
    }
    with_context(fmt::format("the wheel does not earn `{}`", platform),
                 [&] { problems.raise_if_any(ExitStatus::refused); });
  }
}

}  // namespace truewheel
