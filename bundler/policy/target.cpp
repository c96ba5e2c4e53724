#include "bundler/policy/target.h"

#include "base/text/text.h"

namespace truewheel {
namespace {

bool is_binary(const Member& member) {
  return member.elf && member.elf->loadable;
}

/// A wheel may carry a tool for the other libc. Extension modules decide, then the request, then glibc.
std::optional<Libc> libc_of_binaries(const WheelContents& wheel, const Architecture* architecture,
                                     std::optional<Libc> requested) {
  std::set<Libc> of_all;
  std::set<Libc> of_modules;
  for (const Member& member : wheel.members) {
    if (!is_binary(member) || architecture_of(member.elf->identity) != architecture || !member.elf->libc()) continue;
    of_all.insert(*member.elf->libc());
    if (is_extension_module(*member.elf, member.name)) of_modules.insert(*member.elf->libc());
  }
  const std::set<Libc>& found = of_modules.empty() ? of_all : of_modules;
  if (found.empty()) return std::nullopt;
  return requested && found.contains(*requested) ? *requested : *found.begin();
}

}  // namespace

bool Target::runs(const ElfFile& elf) const {
  return elf.loadable && architecture_of(elf.identity) == architecture && elf.libc().value_or(libc) == libc;
}

std::optional<Target> target_if_any(const WheelContents& wheel, const std::optional<PlatformTag>& requested) {
  const Architecture* architecture = nullptr;
  std::optional<Libc> libc;
  for (const std::string& platform : wheel.name.platforms) {
    if (platform.starts_with("android")) refuse("Android wheels (`{}`) are not supported; use auditwheel", platform);
    const std::optional<PlatformTag> tag = parse_platform_tag(platform);
    if (!tag && platform != "any") fail("`{}` is not a Linux platform with a known architecture", platform);
    if (!tag) continue;
    if (architecture == nullptr) architecture = tag->architecture;
    // A static program may rightly carry both manylinux and musllinux tags.
    if (!libc || (requested && requested->libc() == tag->libc())) libc = tag->libc();
  }
  if (requested && architecture != nullptr && requested->architecture != nullptr &&
      requested->architecture != architecture) {
    refuse("can't repair a wheel with {} architecture to a wheel targeting {}", architecture->name,
           requested->architecture->name);
  }
  if (requested && architecture == nullptr) architecture = requested->architecture;

  const auto first_binary = std::ranges::find_if(wheel.members, is_binary);
  if (architecture == nullptr && first_binary != wheel.members.end()) {
    architecture = architecture_of(first_binary->elf->identity);
  }
  if (!libc) libc = libc_of_binaries(wheel, architecture, requested ? requested->libc() : std::nullopt);
  if (requested && libc && requested->libc() != libc) {
    const bool musl = libc == Libc::musl;
    refuse("can't repair a wheel with {} libc to a wheel targeting {}", musl ? "musl" : "glibc",
           musl ? "glibc" : "musl");
  }
  if (architecture == nullptr) return std::nullopt;
  return Target{architecture, libc.value_or(requested ? requested->libc().value_or(Libc::glibc) : Libc::glibc)};
}

Target target_of(const WheelContents& wheel, const std::optional<PlatformTag>& requested) {
  const std::optional<Target> target = target_if_any(wheel, requested);
  std::vector<std::string> others;
  for (const Member& member : wheel.members) {
    if (target && member.elf && target->runs(*member.elf)) return *target;
    if (!member.elf || (!member.elf->loadable && architecture_of(member.elf->identity) != nullptr)) continue;
    others.push_back(fmt::format("{} ({}{})", member.name, architecture_label(member.elf->identity),
                                 member.elf->libc() == Libc::musl ? ", musl" : ""));
  }
  if (!target || others.empty()) {
    fail("This does not look like a platform wheel: it has no ELF executable or shared library");
  }
  fail("Invalid binary wheel: no ELF executable or shared library is built for {} with {}. It has:\n  {}",
       target->architecture->name, target->libc == Libc::musl ? "musl" : "glibc", join(others, "\n  "));
}

const Policy& most_lenient_policy(const Target& target) {
  const std::vector<Policy>& policies = policies_for(*target.architecture, target.libc);
  if (policies.empty()) fail("there is no musllinux tag for {}", target.architecture->name);
  return policies.back();
}

bool is_pure(const WheelContents& wheel) {
  return wheel.name.platforms == std::vector<std::string>{"any"} && std::ranges::none_of(wheel.members, is_binary);
}

}  // namespace truewheel
