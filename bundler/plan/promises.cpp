#include "bundler/plan/promises.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/system/text_file.h"
#include "base/text/text.h"
#include "bundler/audit/gpu_archs.h"
#include "bundler/audit/grouping.h"
#include "bundler/audit/kpack.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/plan/text_edits.h"
#include "formats/gpu/gpu_reader.h"

namespace truewheel {
namespace {

void survey_addition(const Addition& addition, const WheelContents& input, Member& member) {
  if (const FromMember* copy = addition.copy()) member.gpu = input.find(copy->name)->gpu;
  if (addition.file() == nullptr) return;
  const File file = File::open(addition.file()->path);
  try {
    if (!member.elf && read_elf_identity(file)) member.elf = std::make_shared<const ElfFile>(read_elf(file));
  } catch (const Error& error) {
    log_debug("`{}` is taken for data: {}", addition.member, error.what());
  }
  member.gpu = read_gpu_code(file, addition.member, member.elf.get());
}

/// A library is read where it lies now, and the plan may send it elsewhere for its archives.
void apply_planned_search_paths(const Addition& addition, Member& member) {
  if (!member.gpu || !member.gpu->kpack) return;
  GpuCode code = *member.gpu;
  for (const DataEdit& edit : addition.edit.replace_data) {
    std::ranges::replace(code.kpack->search_paths, edit.from, edit.to);
  }
  member.gpu = std::make_shared<const GpuCode>(std::move(code));
}

/// The top-level keys of a manifest, taken line by line since it may not be sound TOML. None if it cannot be read.
std::set<std::string> typed_top_keys(const std::string& path) {
  constexpr std::string_view in_pyproject = "tool.truewheel.";
  std::set<std::string> keys;
  std::string table;
  try {
    for (std::string line : split(lowercase(read_text_file(path)), '\n')) {
      std::erase_if(line, [](char letter) { return contains(std::string_view(" \t\"'"), letter); });
      if (line.starts_with('[')) table = line.substr(1, line.find(']') - 1) + ".";
      const std::string key = replace_all(table + line.substr(0, line.find_first_of("=:")), "_", "-");
      keys.insert(key.starts_with(in_pyproject) ? key.substr(in_pyproject.size()) : key);
    }
  } catch (const Error& error) {
    log_debug("{}", error.what());
  }
  return keys;
}

/// The GPUs that CMake adds by itself are not the user's word.
bool means_to_promise(const std::string& path) {
  const std::set<std::string> keys = typed_top_keys(path);
  return keys.contains("max-size") || (keys.contains("gpu-archs") && !keys.contains("optional-gpu-code"));
}

/// The rest of a manifest is about binaries, so its faults do not stop a wheel that has none.
Manifest manifest_for_pure_wheel(const WheelContents& wheel, const ManifestSources& sources) {
  const Target target{&host_architecture()};
  try {
    return load_manifest(sources, wheel, target, Purpose::check);
  } catch (const Error& error) {
    if (std::ranges::any_of(sources.paths, means_to_promise)) throw;
    log_warning("no promise of the manifest is recorded: {}", error.what());
    return load_manifest({.gpu_archs = sources.gpu_archs, .max_size = sources.max_size}, wheel, target, Purpose::check);
  }
}

}  // namespace

void hold_to_promised_gpus(const WheelContents& wheel, Plan& plan) {
  WheelContents output = planned_contents(wheel, plan);
  const Manifest manifest = recorded_declarations(output.declarations);
  if (manifest.gpu_archs.empty()) return;
  const size_t first_added = output.members.size() - plan.additions.size();
  parallel_for(plan.additions.size(), [&](size_t i) {
    survey_addition(plan.additions[i], wheel, output.members[first_added + i]);
    apply_planned_search_paths(plan.additions[i], output.members[first_added + i]);
  });

  Findings findings;
  const std::optional<std::vector<Distribution>> no_siblings;
  const AuditRules rules{Target{&host_architecture()}, manifest, no_siblings};
  audit_gpu_archs(output, rules, findings);
  if (std::ranges::any_of(parse_gpu_lists(manifest.gpu_archs), &Gpu::is_amd)) audit_kpack(output, rules, findings);
  Problems problems;
  const std::string_view origin = manifest.optional_gpu_code
                                      ? "\nIf CMake took this promise from the project's architectures, give "
                                        "`truewheel_write_manifest` the right `GPU_ARCHS`, or `NO_GPU_ARCHS`."
                                      : "";
  for (const Finding& group : grouped(findings.all())) {
    if (group.is_error()) problems.add("a promise is broken [{}]: {}{}", group.kind().name, group.text(), origin);
  }
  problems.raise_if_any();
  for (const Finding& finding : findings.all()) {
    if (finding.is_note()) continue;
    plan.warnings.push_back(finding.text());
    plan.findings.push_back(finding);
  }
}

Plan plan_pure_wheel(const WheelContents& wheel, const ManifestSources& sources) {
  Plan plan{.output_name = wheel.name, .keeps_input = true};
  const bool may_promise = !sources.paths.empty() || !sources.gpu_archs.empty() || sources.max_size;
  if (!may_promise && !wheel.declarations) return plan;

  const Manifest given = manifest_for_pure_wheel(wheel, sources);
  Manifest kept = recorded_declarations(wheel.declarations);
  const std::optional<std::string> before = declarations_text(kept);
  kept.gpu_archs = given.gpu_archs;
  kept.optional_gpu_code = given.optional_gpu_code;
  kept.gpu_gaps = given.gpu_gaps;
  kept.max_size = given.max_size;
  if (declarations_text(kept) != before) {
    plan = {.output_name = wheel.name, .guarantee = Guarantee::repaired};
    plan_declarations(wheel, kept, plan);
  }
  hold_to_promised_gpus(wheel, plan);
  return plan;
}

}  // namespace truewheel
