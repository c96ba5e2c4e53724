#include "bundler/audit/kpack.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "bundler/gpu/compatibility.h"
#include "bundler/provenance/sbom.h"
#include "formats/gpu/kpack.h"
#include "formats/python/installed_path.h"
#include "formats/python/site_packages.h"

namespace truewheel {
namespace {

bool is_declared_archive_gap(const std::string& member, const Gpu& gpu, const GpuGapRule& rule) {
  return rule.is_about_whole_files() && any_glob_matches(rule.members, member) && rule.is_about(gpu);
}

/// A file that may be an archive, in the wheel or in a distribution beside it.
struct PossibleArchive {
  std::string place;  // As it is installed.
  const Member* member = nullptr;
};

std::vector<PossibleArchive> possible_archives(const WheelContents& wheel, const AuditRules& rules) {
  std::vector<PossibleArchive> files;
  for (const Member& member : wheel.members) {
    if (has_text(member.name, "kpack") || member.gpu) files.push_back({installed_path(member.name), &member});
  }
  if (!rules.installed) return files;
  for (const Distribution& distribution : *rules.installed) {
    if (distribution.name == normal_name(wheel.name.distribution)) continue;
    for (const std::string& file : distribution.files()) {
      if (has_text(file, "kpack")) files.push_back({site_path(file)});
    }
  }
  return files;
}

/// A split library, and what its search paths lead to.
struct SplitLibrary {
  const Member* member = nullptr;
  HeldArchives held;
  std::vector<GpuTarget> coded;         // Those whose archive has kernels of this library, or may have.
  std::vector<const Member*> archives;  // Those in the wheel.

  void consider(const std::string& search_path, const PossibleArchive& file) {
    HeldArchives found;
    found.consider(member->name, search_path, file.place);
    if (found.empty()) return;
    const GpuCode* code = file.member == nullptr ? nullptr : file.member->gpu.get();
    if (code != nullptr) archives.push_back(file.member);
    if (code == nullptr || code->archived.empty()) {
      held.has_unknown = held.has_unknown || found.has_unknown;
      std::ranges::copy(found.targets, std::back_inserter(coded));
    } else {
      if (found.has_unknown) found.targets = code->targets();
      for (const auto& [name, target] : code->archived) {
        if (name == member->gpu->kpack->kernel_name) coded.push_back(target);
      }
    }
    std::ranges::copy(found.targets, std::back_inserter(held.targets));
  }
};

std::vector<SplitLibrary> split_libraries(const WheelContents& wheel, const AuditRules& rules) {
  std::vector<SplitLibrary> libraries;
  for (const Member& member : wheel.members) {
    if (member.gpu && member.gpu->kpack) libraries.push_back({&member});
  }
  if (libraries.empty()) return libraries;
  const std::vector<PossibleArchive> files = possible_archives(wheel, rules);
  for (SplitLibrary& library : libraries) {
    for (const std::string& search_path : library.member->gpu->kpack->search_paths) {
      for (const PossibleArchive& file : files) library.consider(search_path, file);
    }
  }
  return libraries;
}

/// ROCm's tools move the archives of a finished wheel to others, such as `amd-torch-device-gfx942`.
bool requires_device_wheels(const WheelContents& wheel) {
  return std::ranges::any_of(requirements_of(Metadata(wheel.metadata)), [&](const Requirement& requirement) {
    return has_text(normal_name(requirement.name), "-device-gfx");
  });
}

/// Whether nothing but this wheel can be meant to supply the library's archives.
bool must_hold_archives(const SplitLibrary& library, const WheelContents& wheel, const Manifest& manifest) {
  const auto is_absolute = [](const std::string& path) { return path.starts_with('/'); };
  const std::string& name = library.member->name;
  const bool is_bundled =
      folder_of(name).ends_with(".libs") || (wheel.sbom && members_in_sbom(*wheel.sbom).contains(name));
  return (is_bundled || !library.archives.empty()) && !requires_device_wheels(wheel) &&
         matching_pattern(manifest.optional_members, name) == nullptr &&
         std::ranges::none_of(library.member->gpu->kpack->search_paths, is_absolute);
}

void report_absent_archives(const SplitLibrary& library, const std::vector<std::string>& gpus, bool must_hold,
                            Findings& findings) {
  const Member& member = *library.member;
  const bool has_none = library.held.empty();
  Finding& finding = findings.add(
      FindingCode::kpack_missing, member.name,
      fmt::format("`{}` takes its kernels from {}, and the wheel has no such archive{}", member.name,
                  join_quoted(member.gpu->kpack->search_paths), has_none ? "" : " for " + join_quoted(gpus)),
      has_none ? std::vector<std::string>() : gpus);
  if (!must_hold) {
    finding.message += ". Another distribution must install it";
    finding.milder = Severity::note;
    finding.remedy.clear();
    finding.cause = "archives of another distribution";
    return;
  }
  finding.remedy = "A repair brings archives only for the libraries that it bundles, so repair the original wheel";
  finding.remedy += has_none ? "." : " with those GPUs in `gpu-archs`, or declare a `[[gpu-gap]]`.";
  if (!has_none) finding.milder = Severity::warning;
}

/// Whether any kernel that can be launched runs on the GPU. What no library takes from an archive cannot be.
bool has_usable_kernels(const std::vector<SplitLibrary>& libraries, const WheelContents& wheel, const Gpu& gpu) {
  std::set<const Member*> archives;
  for (const SplitLibrary& library : libraries) {
    if (library.held.has_unknown || library.held.empty() || gpu_fit(library.coded, gpu) == GpuFit::runs) return true;
    archives.insert(library.archives.begin(), library.archives.end());
  }
  return std::ranges::any_of(wheel.members, [&](const Member& member) {
    return member.gpu && !archives.contains(&member) &&
           (!member.gpu->defects.empty() || gpu_fit(member.gpu->targets(), gpu) != GpuFit::none);
  });
}

void report_absent_kernels(const Member& member, const std::vector<std::string>& gpus, Severity severity,
                           Findings& findings) {
  const KpackReference& reference = *member.gpu->kpack;
  Finding& finding =
      findings.add(FindingCode::kpack_missing, member.name,
                   fmt::format("the archives at {} hold no kernels of `{}`{}. Either ROCm has none, or the archives "
                               "are of another release, which does not call the library `{}`",
                               join_quoted(reference.search_paths), member.name,
                               gpus.empty() ? "" : " for " + join_quoted(gpus), reference.kernel_name),
                   gpus);
  finding.remedy = "Use the archives of the library's own release, or declare a `[[gpu-gap]]`.";
  if (severity != Severity::error) finding.milder = severity;
}

void audit_split_library(const SplitLibrary& library, const std::vector<SplitLibrary>& all, const WheelContents& wheel,
                         const Manifest& manifest, Findings& findings) {
  if (library.held.has_unknown) return;
  const std::string& name = library.member->name;
  const bool needs_any = promised_amd_gpus(manifest).empty();
  const bool must_hold = must_hold_archives(library, wheel, manifest);
  const std::vector<std::string> unheld = gpus_without_archive(name, library.held.targets, manifest);
  if (!unheld.empty() || (needs_any && library.held.empty())) {
    report_absent_archives(library, unheld, must_hold, findings);
  }

  std::vector<std::string> uncoded = gpus_without_archive(name, library.coded, manifest);
  std::erase_if(uncoded, [&](const std::string& gpu) { return contains(unheld, gpu); });
  if (uncoded.empty() && !(needs_any && library.coded.empty() && !library.held.empty())) return;
  const auto is_served = [&](const Gpu& gpu) { return has_usable_kernels(all, wheel, gpu); };
  const bool keeps_promise = manifest.optional_gpu_code || std::ranges::all_of(parse_gpu_lists(uncoded), is_served);
  const Severity severity = keeps_promise ? Severity::warning : Severity::error;
  report_absent_kernels(*library.member, uncoded, must_hold ? severity : Severity::note, findings);
}

/// An archive that lacks a GPU is a gap of its libraries, and is told and declared as theirs.
void drop_gaps_of_archives(const std::vector<SplitLibrary>& libraries, Findings& findings) {
  std::set<std::string> archives;
  for (const SplitLibrary& library : libraries) {
    for (const Member* archive : library.archives) {
      if (!library.held.has_unknown && archive->gpu->sets.size() == 1) archives.insert(archive->name);
    }
  }
  Findings kept;
  for (const Finding& finding : findings.all()) {
    if (finding.code == FindingCode::gpu_arch_missing && archives.contains(finding.member)) continue;
    kept.add(finding);
  }
  findings = std::move(kept);
}

}  // namespace

std::vector<Gpu> promised_amd_gpus(const Manifest& manifest) {
  std::set<Gpu> singles;
  for (const Gpu& gpu : parse_gpu_lists(manifest.gpu_archs)) {
    if (gpu.processor == "amdgcnspirv") return {};
    if (gpu.is_amd()) std::ranges::copy(single_gpus(gpu), std::inserter(singles, singles.end()));
  }
  return {singles.begin(), singles.end()};
}

bool declares_archive_gap(const Manifest& manifest, const std::string& member, const Gpu& gpu) {
  return std::ranges::any_of(manifest.gpu_gaps,
                             [&](const GpuGapRule& rule) { return is_declared_archive_gap(member, gpu, rule); });
}

std::vector<std::string> gpus_without_archive(const std::string& member, const std::vector<GpuTarget>& targets,
                                              const Manifest& manifest) {
  std::vector<Gpu> gpus = promised_amd_gpus(manifest);
  std::erase_if(gpus, [&](const Gpu& gpu) {
    return gpu_fit(targets, gpu) == GpuFit::runs || declares_archive_gap(manifest, member, gpu);
  });
  return gpu_names(gpus);
}

void HeldArchives::consider(const std::string& member, const std::string& search_path, const std::string& place) {
  if (search_path.starts_with('/')) return;
  const std::string sought = normal_path(join_path(installed_folder(member), search_path));
  has_unknown = has_unknown || sought == place;
  if (const std::optional<GpuTarget> target = kpack_target_of_path(sought, place)) targets.push_back(*target);
}

void audit_kpack(const WheelContents& wheel, const AuditRules& rules, Findings& findings) {
  const std::vector<SplitLibrary> libraries = split_libraries(wheel, rules);
  if (libraries.empty()) return;
  drop_gaps_of_archives(libraries, findings);
  for (const SplitLibrary& library : libraries)
    audit_split_library(library, libraries, wheel, rules.manifest, findings);
}

}  // namespace truewheel
