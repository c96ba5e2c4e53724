#include "bundler/policy/target.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// What an extension's suffix says. Before 3.11, CPython wrote `gnu` there on musl too.
std::optional<Libc> libc_of_suffix(const std::string& member) {
  if (!member.ends_with(".so")) return std::nullopt;
  if (any_glob_matches({"*-linux-musl.so", "*-linux-musleabihf.so"}, member)) return Libc::musl;
  const bool says_gnu = any_glob_matches({"*-linux-gnu.so", "*-linux-gnueabihf.so"}, member);
  if (says_gnu && any_glob_matches({"*.cpython-31[1-9]*", "*.cpython-3[2-9][0-9]*"}, base_name(member))) {
    return Libc::glibc;
  }
  return std::nullopt;
}

std::vector<const Member*> binaries_for(const WheelContents& wheel, const Architecture* architecture) {
  std::vector<const Member*> binaries;
  for (const Member& member : wheel.members) {
    if (member.is_binary() && architecture_of(member.elf->identity) == architecture) binaries.push_back(&member);
  }
  return binaries;
}

bool is_module(const Member* member) {
  return is_extension_module(*member->elf, member->name);
}

/// A wheel may carry a tool for the other libc. Extension modules decide, then the request, then glibc.
std::optional<Libc> libc_of_binaries(const std::vector<const Member*>& binaries, std::optional<Libc> requested) {
  std::set<Libc> of_all;
  std::set<Libc> of_modules;
  for (const Member* member : binaries) {
    const std::optional<Libc> libc = libc_of(*member);
    if (libc) of_all.insert(*libc);
    if (libc && is_module(member)) of_modules.insert(*libc);
  }
  const std::set<Libc>& found = of_modules.empty() ? of_all : of_modules;
  if (found.empty()) return std::nullopt;
  return requested && found.contains(*requested) ? *requested : *found.begin();
}

/// A module loads into a Python of one libc. A library with a compiler's start files was built against one.
bool depends_on_libc(const Member* member) {
  return is_module(member) || member->elf->imports_symbol("__cxa_finalize");
}

/// For binaries that link no libc. glibc's start files, which compilers add to each library, leave this mark.
bool was_built_with_glibc(const Member* member) {
  return member->elf->imports_symbol("__gmon_start__");
}

}  // namespace

std::optional<Libc> libc_of(const Member& member) {
  const std::optional<Libc> linked = member.elf->libc();
  return linked ? linked : libc_of_suffix(member.name);
}

bool Target::runs(const ElfFile& elf) const {
  return elf.loadable && architecture_of(elf.identity) == architecture && elf.libc().value_or(libc) == libc;
}

bool Target::runs(const Member& member) const {
  return member.elf && runs(*member.elf) && libc_of(member).value_or(libc) == libc;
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

  const auto first_binary = std::ranges::find_if(wheel.members, &Member::is_binary);
  if (architecture == nullptr && first_binary != wheel.members.end()) {
    architecture = architecture_of(first_binary->elf->identity);
  }
  const std::vector<const Member*> binaries = binaries_for(wheel, architecture);
  if (!libc) libc = libc_of_binaries(binaries, requested ? requested->libc() : std::nullopt);
  if (requested && libc && requested->libc() != libc) {
    refuse("can't repair a wheel with {} libc to a wheel targeting {}", libc_name(*libc),
           libc_name(libc == Libc::musl ? Libc::glibc : Libc::musl));
  }
  if (architecture == nullptr) return std::nullopt;
  if (!libc && requested) libc = requested->libc();
  const bool is_unknown =
      !libc && std::ranges::any_of(binaries, depends_on_libc) && std::ranges::none_of(binaries, was_built_with_glibc);
  return Target{architecture, libc.value_or(Libc::glibc), is_unknown};
}

void require_known_libc(const Target& target, ExitStatus status) {
  if (!target.libc_is_a_guess) return;
  throw Error(
      fmt::format("nothing tells whether the wheel is for glibc or musl: its binaries link no libc, and neither "
                  "their suffixes nor its tag name one. Say which with `repair --plat`, as in `--plat "
                  "musllinux_1_2_{}`",
                  target.architecture->name),
      status);
}

Target target_of(const WheelContents& wheel, const std::optional<PlatformTag>& requested) {
  const std::optional<Target> target = target_if_any(wheel, requested);
  std::vector<std::string> others;
  for (const Member& member : wheel.members) {
    if (target && target->runs(member)) return *target;
    if (!member.elf || (!member.elf->loadable && architecture_of(member.elf->identity) != nullptr)) continue;
    others.push_back(fmt::format("{} ({}{})", member.name, architecture_label(member.elf->identity),
                                 libc_of(member) == Libc::musl ? ", musl" : ""));
  }
  if (!target || others.empty()) {
    fail("This does not look like a platform wheel: it has no ELF executable or shared library");
  }
  fail("Invalid binary wheel: no ELF executable or shared library is built for {} with {}. It has:\n  {}",
       target->architecture->name, libc_name(target->libc), join(others, "\n  "));
}

const Policy& most_lenient_policy(const Target& target) {
  const std::vector<Policy>& policies = policies_for(*target.architecture, target.libc);
  if (policies.empty()) fail("there is no musllinux tag for {}", target.architecture->name);
  return policies.back();
}

bool is_pure(const WheelContents& wheel) {
  return wheel.name.platforms == std::vector<std::string>{"any"} &&
         std::ranges::none_of(wheel.members, &Member::is_binary);
}

}  // namespace truewheel
