#include "bundler/policy/policy.h"

#include <algorithm>
#include <mutex>

#include "base/errors/error.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

const std::map<std::string_view, std::string_view>& policy_tables() {
  static const std::map<std::string_view, std::string_view> tables{
#include "embedded/policies.inc"
  };
  return tables;
}

/// Alpine names musl for the architecture. musl's own build calls it `libc.so`, and its loader answers to both.
std::string musl_soname(const Architecture& architecture) {
  const std::string_view name = architecture.name;
  return fmt::format("libc.musl-{}.so.1", name == "i686" ? "x86" : (name == "armv7l" ? "armv7" : name));
}

void apply_line(const std::vector<std::string>& words, const Architecture& architecture, Policy& policy) {
  const std::span<const std::string> rest = std::span(words).subspan(1);
  if (words[0] == "allow") policy.libraries.insert(rest.begin(), rest.end());
  if (words[0] == "bar") policy.barred_symbols[words[1]].insert(rest.begin() + 1, rest.end());
  if (words[0] == "unbar") {
    for (const std::string& symbol : rest.subspan(1)) policy.barred_symbols[words[1]].erase(symbol);
    if (policy.barred_symbols[words[1]].empty()) policy.barred_symbols.erase(words[1]);
  }
  if (words[0] == "versions" && contains(split(words[1], ','), architecture.name)) {
    std::set<std::string>& group = policy.versions[words[2]];
    for (const std::string& number : rest.subspan(2)) group.insert(words[2] + "_" + number);
  }
}

std::vector<Policy> read_policies(const Architecture& architecture, Libc libc) {
  std::vector<Policy> policies;
  Policy policy{.libc = libc, .loader = base_name(loader_path(architecture, libc))};
  if (libc == Libc::musl) policy.libraries.insert(musl_soname(architecture));
  bool applies = false;
  for (const std::string_view line : split_lines(policy_tables().at(libc == Libc::musl ? "musllinux" : "manylinux"))) {
    const std::vector<std::string> words = split_list(line, " ");
    if (words.empty() || words[0] == "#") continue;
    if (words[0] == "architectures") applies = contains(words, architecture.name);
    if (words[0] == "policy") {
      if (applies) policies.push_back(policy);
      const auto full_name = [&](const std::string& name) { return fmt::format("{}_{}", name, architecture.name); };
      policy.name = full_name(words[1]);
      policy.libc_version = words[1].substr(words[1].find('_') + 1);
      policy.aliases.clear();
      std::transform(words.begin() + 2, words.end(), std::back_inserter(policy.aliases), full_name);
    }
    apply_line(words, architecture, policy);
  }
  if (applies) policies.push_back(policy);
  return policies;
}

}  // namespace

std::optional<Libc> PlatformTag::libc() const {
  if (kind == Kind::plain_linux) return std::nullopt;
  return kind == Kind::musllinux ? Libc::musl : Libc::glibc;
}

std::optional<PlatformTag> parse_platform_tag(std::string_view tag) {
  const std::vector<std::string> parts = split(lowercase(trim(tag)), '_');
  const std::map<std::string, std::string> old_names{
      {"manylinux1", "2_5"}, {"manylinux2010", "2_12"}, {"manylinux2014", "2_17"}};
  PlatformTag parsed{PlatformTag::Kind::manylinux};
  size_t used = 1;
  if (parts[0] == "linux") {
    parsed.kind = PlatformTag::Kind::plain_linux;
  } else if (old_names.contains(parts[0])) {
    parsed.libc_version = old_names.at(parts[0]);
  } else if ((parts[0] == "manylinux" || parts[0] == "musllinux") && parts.size() >= 3 && parse_unsigned(parts[1]) &&
             parse_unsigned(parts[2])) {
    if (parts[0] == "musllinux") parsed.kind = PlatformTag::Kind::musllinux;
    parsed.libc_version = parts[1] + "_" + parts[2];
    used = 3;
  } else {
    return std::nullopt;
  }
  if (used == parts.size()) return parsed;
  const std::string machine = join(std::span(parts).subspan(used), "_");
  parsed.is_armv6 = machine == "armv6l" && parsed.kind != PlatformTag::Kind::manylinux;
  parsed.architecture = architecture_named(parsed.is_armv6 ? "armv7l" : machine);
  return parsed.architecture == nullptr ? std::nullopt : std::optional(parsed);
}

bool is_reserved_by_musl(std::string_view name) {
  constexpr std::string_view stems[] = {"libc.", "libpthread.", "librt.", "libm.", "libdl.", "libutil.", "libxnet."};
  return std::ranges::any_of(stems, [&](std::string_view stem) { return name.starts_with(stem); });
}

bool Policy::allows_library(const std::string& soname) const {
  return libraries.contains(soname) || soname == loader || (libc == Libc::musl && is_reserved_by_musl(soname));
}

bool Policy::promises_libc(std::string_view version) const {
  return compare_naturally(libc_version, version) >= 0;
}

bool Policy::allows_version(const std::string& version) const {
  const auto group = versions.find(version.substr(0, version.find('_')));
  return group == versions.end() || group->second.contains(version);
}

const std::vector<Policy>& policies_for(const Architecture& architecture, Libc libc) {
  static std::mutex mutex;
  static std::map<std::pair<const Architecture*, Libc>, std::vector<Policy>> read;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = read.try_emplace({&architecture, libc});
  if (is_new) entry->second = read_policies(architecture, libc);
  return entry->second;
}

std::optional<Policy> policy_for_tag(const PlatformTag& tag) {
  if (!tag.libc() || tag.architecture == nullptr) return std::nullopt;
  const Policy* nearest = nullptr;
  for (const Policy& policy : policies_for(*tag.architecture, *tag.libc())) {
    if (compare_naturally(policy.libc_version, tag.libc_version) <= 0) nearest = &policy;
  }
  if (nearest == nullptr) return std::nullopt;
  std::optional<Policy> found = *nearest;
  if (found->libc_version == tag.libc_version) return found;
  const bool glibc = tag.libc() == Libc::glibc;
  const auto minor = [](const std::string& version) { return parse_unsigned(split(version, '_')[1]).value_or(0); };
  constexpr uint64_t far_future = 999;
  for (uint64_t n = minor(found->libc_version) + 1; glibc && n <= std::min(minor(tag.libc_version), far_future); ++n) {
    found->versions["GLIBC"].insert(fmt::format("GLIBC_2.{}", n));
  }
  found->name = fmt::format("{}_{}_{}", glibc ? "manylinux" : "musllinux", tag.libc_version, tag.architecture->name);
  found->aliases.clear();
  found->libc_version = tag.libc_version;
  return found;
}

}  // namespace truewheel
