#include "bundler/audit/gpu_gap_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/library_names.h"

namespace truewheel {
namespace {

bool takes_lack(const GpuGapRule& rule, const GpuLack& lack) {
  const auto is_its_file = [&](const GpuFile* file) { return any_glob_matches(rule.members, file->member); };
  const auto is_listed = [&](const GpuTarget& target) { return contains(rule.built_for, target.name()); };
  return (is_its_file(lack.gap->file) || std::ranges::any_of(lack.gap->alternatives, is_its_file)) &&
         (rule.built_for.empty() || std::ranges::all_of(lack.set->targets, is_listed)) && rule.is_about(lack.single);
}

size_t containers_taken(const GpuGapRule& rule, const std::vector<GpuLack>& lacks) {
  std::set<const KernelSet*> sets;
  size_t containers = 0;
  for (const GpuLack& lack : lacks) {
    if (takes_lack(rule, lack) && sets.insert(lack.set).second) containers += lack.set->containers;
  }
  return containers;
}

/// It holds for other Pythons and for a bundled library's next hash, and has nothing that TOML or a glob would read.
std::string lasting_glob(std::string member) {
  const std::string stem = member.substr(0, member.find('.', member.size() - base_name(member).size()));
  if (const std::string plain = without_bundling_hashes(stem); plain != stem) {
    member.replace(0, stem.size(), plain + "-*");
  }
  if (const size_t tag = member.rfind(".cpython-"); tag != std::string::npos && member.ends_with(".so")) {
    member = member.substr(0, tag) + ".*.so";
  }
  const auto is_awkward = [](unsigned char c) {
    return c < ' ' || contains(std::string_view("\"\\[]$"), static_cast<char>(c));
  };
  std::ranges::replace_if(member, is_awkward, '?');
  return member;
}

}  // namespace

UnexcusedLacks unexcused_lacks(const std::vector<GpuLack>& lacks, const std::vector<GpuGapRule>& declared) {
  UnexcusedLacks left{lacks};
  for (const GpuGapRule& rule : declared) {
    const size_t taken = containers_taken(rule, lacks);
    if (taken <= rule.containers.value_or(taken)) {
      std::erase_if(left.lacks, [&](const GpuLack& lack) { return takes_lack(rule, lack); });
    } else {
      left.outgrown = fmt::format("A `[[gpu-gap]]` allows {}, and there are {}.",
                                  counted(rule.containers.value_or(0), "such container", "such containers"), taken);
    }
  }
  return left;
}

std::string gpu_gap_table(const std::vector<GpuLack>& lacks, const std::vector<GpuLack>& unexcused) {
  std::set<GpuTarget> targets;
  for (const GpuLack& lack : unexcused) targets.insert(lack.set->targets.begin(), lack.set->targets.end());
  GpuGapRule rule{.members = {lasting_glob(unexcused.front().gap->file->member)}};
  std::ranges::transform(targets, std::back_inserter(rule.built_for), &GpuTarget::name);
  return fmt::format("  [[gpu-gap]]\n  members = \"{}\"\n  built-for = \"{}\"\n  containers = {}", rule.members[0],
                     join(rule.built_for, " "), containers_taken(rule, lacks));
}

}  // namespace truewheel
