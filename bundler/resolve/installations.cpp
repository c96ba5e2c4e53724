#include "bundler/resolve/installations.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/policy/policy.h"
#include "formats/python/metadata.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

using MajorAndMinor = std::pair<uint64_t, uint64_t>;

/// A tag that sets no bound is taken to cover these releases of Python 3.
constexpr uint64_t oldest_assumed_minor = 6;
constexpr uint64_t newest_assumed_minor = 20;
constexpr uint64_t newest_assumed_patch = 25;

/// Empty when a tag is not understood.
std::set<MajorAndMinor> minor_releases_of(const WheelName& name) {
  const bool has_stable_abi = std::ranges::any_of(name.abis, [](const auto& abi) { return abi.starts_with("abi3"); });
  std::set<MajorAndMinor> releases;
  for (const std::string& tag : name.pythons) {
    const std::string digits = tag.substr(std::min(tag.find_first_of("0123456789"), tag.size()));
    if (digits.starts_with('2')) {
      releases.emplace(2, 7);
      continue;
    }
    if (!digits.starts_with('3')) return {};
    const std::optional<uint64_t> minor = parse_unsigned(digits.substr(1));
    const uint64_t first = minor.value_or(oldest_assumed_minor);
    releases.emplace(3, first);
    if (minor && !has_stable_abi && !tag.starts_with("py")) continue;
    for (uint64_t later = first; later <= newest_assumed_minor; ++later) releases.emplace(3, later);
  }
  return releases;
}

MarkerVariables variables_of_tags(const WheelName& name) {
  MarkerVariables variables{{"os_name", {"posix"}}, {"sys_platform", {"linux"}}, {"platform_system", {"Linux"}}};
  for (const std::string& platform : name.platforms) {
    const std::optional<PlatformTag> tag = parse_platform_tag(platform);
    if (!tag || tag->architecture == nullptr) continue;
    add_unique(variables["platform_machine"], tag->is_armv6 ? "armv6l" : std::string(tag->architecture->name));
  }
  const auto all_start_with = [&](std::string_view letters) {
    return std::ranges::all_of(name.pythons, [&](const std::string& tag) { return tag.starts_with(letters); });
  };
  if (all_start_with("cp") || all_start_with("pp")) {
    const std::string implementation = all_start_with("cp") ? "CPython" : "PyPy";
    variables["platform_python_implementation"] = {implementation};
    variables["implementation_name"] = {lowercase(implementation)};
  }
  return variables;
}

}  // namespace

std::vector<Installation> installations_of(const WheelContents& wheel) {
  const std::string required = Metadata(wheel.metadata).value("Requires-Python").value_or("");
  const Specifier allowed(is_specifier(required) ? required : "");
  const MarkerVariables common = variables_of_tags(wheel.name);
  std::vector<Installation> installations;
  for (const auto& [major, minor] : minor_releases_of(wheel.name)) {
    std::vector<std::string> patches;
    for (uint64_t patch = 0; patch <= newest_assumed_patch; ++patch) {
      const Version version{.release = {major, minor, patch}};
      if (allowed.allows(version)) patches.push_back(version.text());
    }
    if (patches.empty()) continue;
    Installation& added = installations.emplace_back(Installation{fmt::format("{}.{}", major, minor), common});
    added.variables["python_version"] = {added.python};
    added.variables["python_full_version"] = std::move(patches);
  }
  if (installations.empty()) installations.push_back({"", common});
  return installations;
}

}  // namespace truewheel
