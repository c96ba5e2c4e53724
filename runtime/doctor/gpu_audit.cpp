#include "runtime/doctor/gpu_audit.h"

#include <algorithm>
#include <deque>

#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/text/text.h"
#include "bundler/audit/gpu_archs.h"
#include "bundler/audit/gpu_gaps.h"
#include "bundler/audit/kpack.h"
#include "bundler/gpu/coverage.h"
#include "bundler/manifest/declarations_file.h"
#include "formats/gpu/gpu_reader.h"
#include "runtime/doctor/installed_archives.h"

namespace truewheel {
namespace {

/// The GPU code of one distribution.
struct InstalledKernels {
  const Installed* installed = nullptr;
  WheelContents wheel;  // Only the members that may hold some.
  Manifest declared;
  std::vector<InstalledArchives> split;
  std::vector<GpuFile> files;
  std::vector<GpuFile> own_files;  // Without the vendors' libraries.

  /// Its own files, if they have kernels for that make: a bundled NCCL does not make a package work.
  const std::vector<GpuFile>& deciding(const Gpu& gpu) const { return has_own_kernels(files, gpu) ? own_files : files; }
  bool runs_on(const Gpu& gpu) const {
    return std::ranges::all_of(single_gpus(gpu), [&](const Gpu& single) {
      return gpu_coverage(deciding(single), single).best == GpuFit::runs;
    });
  }
  std::vector<const GpuFile*> of_make(const Gpu& gpu) const { return gpu_coverage(deciding(gpu), gpu).of_make; }
  bool is_optional(const std::string& member) const {
    return matching_pattern(declared.optional_members, member) != nullptr;
  }
};

/// Opening every file would take most of the time.
bool is_named_as_gpu_code(const std::string& path) {
  constexpr std::string_view endings[] = {".cubin", ".fatbin", ".ptx", ".hsaco", ".co", ".hipfb"};
  return std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

InstalledKernels candidates_of(const Installed& installed) {
  InstalledKernels kernels{&installed};
  for (const InstalledBinary& binary : installed.binaries) {
    if (binary.elf && !is_named_as_gpu_code(binary.row.path)) {
      kernels.wheel.members.push_back({.name = binary.row.path, .elf = binary.elf});
    }
  }
  for (const RecordRow& row : installed.record) {
    if (is_named_as_gpu_code(row.path)) kernels.wheel.members.push_back({.name = row.path});
  }
  try {
    const auto text = read_file_if_present(installed.distribution.dist_info + declarations_file);
    if (text) kernels.declared = parse_declarations(*text);
  } catch (const Error& error) {
    log_debug("{}: {}", installed.label(), error.what());
  }
  return kernels;
}

/// A split library gets the code of its archives. One that lacks a GPU is left to `audit_installed_archives`.
void join_archives(InstalledKernels& kernels, const std::vector<Gpu>& gpus) {
  kernels.split = installed_archives(*kernels.installed, kernels.wheel.members);
  if (kernels.split.empty()) return;
  const std::vector<GpuFile> files = gpu_files_of(kernels.wheel);
  for (InstalledArchives& archives : kernels.split) {
    archives.is_of_vendor = std::ranges::find(files, archives.library, &GpuFile::member)->is_of_vendor;
    const auto is_lacking = [&](const Gpu& gpu) {
      return gpu.is_amd() && gpu_fit(archives.coded, gpu) != GpuFit::runs;
    };
    GpuCode code;
    code.add_container(archives.coded, [] { return std::nullopt; });
    std::ranges::find(kernels.wheel.members, archives.library, &Member::name)->gpu =
        code.sets.empty() || std::ranges::any_of(gpus, is_lacking) ? nullptr : std::make_shared<const GpuCode>(code);
  }
}

std::deque<InstalledKernels> read_installed_kernels(const InstalledSet& audited, const std::vector<Gpu>& gpus) {
  std::deque<InstalledKernels> all;
  std::vector<std::pair<const Installed*, Member*>> work;
  for (const Installed* installed : audited) {
    for (Member& member : all.emplace_back(candidates_of(*installed)).wheel.members)
      work.emplace_back(installed, &member);
  }
  parallel_for(work.size(), [&](size_t i) {
    const auto [installed, member] = work[i];
    try {
      member->gpu = read_gpu_code(File::open(installed->path_of(member->name)), member->name, member->elf.get());
    } catch (const Error& error) {
      log_debug("{}", error.what());  // The audit of files tells of one that is gone.
    }
  });
  for (InstalledKernels& kernels : all) {
    join_archives(kernels, gpus);
    kernels.own_files = kernels.files = gpu_files_of(kernels.wheel);
    std::erase_if(kernels.own_files, [](const GpuFile& file) { return file.is_of_vendor; });
  }
  return all;
}

Severity severity_of_unserved(const InstalledKernels& kernels, const Gpu& gpu, const UsersGpus& users,
                              const std::deque<InstalledKernels>& all) {
  const std::vector<const GpuFile*> files = kernels.of_make(gpu);
  if (files.empty()) {
    const bool is_vendors = std::ranges::all_of(kernels.files, &GpuFile::is_of_vendor);
    return users.are_given && !is_vendors ? Severity::warning : Severity::note;
  }
  const auto is_optional = [&](const GpuFile* file) { return kernels.is_optional(file->member); };
  if (std::ranges::all_of(files, is_optional)) return Severity::note;
  // The users of a vendor's library have the last word: torch requires cuSPARSELt, and does without it on old GPUs.
  const auto is_a_user = [&](const InstalledKernels& any) { return has_own_kernels(any.files, gpu); };
  if (std::ranges::all_of(files, &GpuFile::is_of_vendor) && std::ranges::any_of(all, is_a_user)) return Severity::note;
  const bool is_all_loose = std::ranges::all_of(files, [](const GpuFile* file) { return file->code->is_loose; });
  const bool has_another = std::ranges::any_of(users.gpus, [&](const Gpu& other) { return kernels.runs_on(other); });
  return is_all_loose || (has_another && !users.are_given) ? Severity::warning : Severity::error;
}

constexpr std::string_view other_build_remedy = "Install a build for this GPU, or build it from source.";

/// A file's gap is as bad as no code at all where it leaves only the vendor's libraries.
void weigh_own_gap(Finding& finding, const InstalledKernels& kernels, const UsersGpus& users,
                   const std::deque<InstalledKernels>& all) {
  for (const Gpu& gpu : users.gpus) {
    if (!contains(finding.subjects, gpu.name()) || kernels.runs_on(gpu)) continue;
    if (severity_of_unserved(kernels, gpu, users, all) != Severity::error) continue;
    finding.milder.reset();
    finding.remedy = other_build_remedy;
  }
}

void audit_installed_kernels(const InstalledKernels& kernels, const UsersGpus& users,
                             const std::deque<InstalledKernels>& all, Findings& findings) {
  std::vector<Gpu> gpus = users.gpus;
  std::erase_if(gpus, [&](const Gpu& gpu) { return kernels.of_make(gpu).empty(); });
  for (const Gpu& gpu : gpus.empty() ? users.gpus : gpus) {
    Findings found;
    audit_unserved_gpus(kernels.wheel, {gpu}, found);
    for (const Finding& finding : found.all()) {
      Finding& added = findings.add(finding);
      added.message = replace_all(added.message, "the wheel has", "the distribution has");
      const Severity severity = std::min(finding.severity(), severity_of_unserved(kernels, gpu, users, all));
      if (severity != Severity::error) added.milder = severity;
      added.remedy = severity == Severity::note ? "" : other_build_remedy;
    }
  }
  Findings gaps;
  audit_gpu_gaps(kernels.files, gpus, kernels.declared.gpu_gaps, Severity::note, gaps);
  for (const Finding& finding : gaps.all()) {
    // A vendor's library has kernels for each generation, and a note on each library would bury the report.
    const auto file = std::ranges::find(kernels.files, finding.member, &GpuFile::member);
    if (file->is_of_vendor && finding.is_note()) continue;
    Finding& added = findings.add(finding);
    added.remedy = "That matters only if one of these kernels is launched on it.";
    if (file->is_of_vendor || kernels.is_optional(finding.member)) {
      added.milder = Severity::note;
    } else {
      weigh_own_gap(added, kernels, users, all);
    }
  }
}

/// AMD builds some libraries for few GPUs, so one that lacks its kernels beside others that have theirs is usual.
Severity severity_of_lacking_archive(const InstalledArchives& archives, const InstalledKernels& kernels, const Gpu& gpu,
                                     const UsersGpus& users) {
  if (kernels.is_optional(archives.library)) return Severity::note;
  const auto archives_serve = [&](const Gpu& any) {
    return std::ranges::any_of(kernels.split,
                               [&](const InstalledArchives& each) { return gpu_fit(each.coded, any) == GpuFit::runs; });
  };
  if (archives_serve(gpu)) return archives.is_of_vendor ? Severity::note : Severity::warning;
  const bool has_any = std::ranges::any_of(kernels.split, [](const auto& each) { return !each.found.empty(); });
  const bool has_another = !users.are_given && std::ranges::any_of(users.gpus, [&](const Gpu& other) {
    return other.is_amd() ? archives_serve(other) : kernels.runs_on(other);
  });
  return has_another || (has_any && kernels.runs_on(gpu)) ? Severity::warning : Severity::error;
}

void audit_installed_archives(const InstalledKernels& kernels, const UsersGpus& users, Findings& findings) {
  for (const Gpu& gpu : users.gpus) {
    for (const InstalledArchives& archives : kernels.split) {
      if (!gpu.is_amd() || gpu_fit(archives.coded, gpu) == GpuFit::runs) continue;
      if (declares_archive_gap(kernels.declared, archives.library, gpu)) continue;
      Finding& finding =
          findings.add(FindingCode::kpack_missing, archives.library, archives.fault_for(gpu), {gpu.name()});
      finding.remedy = archives.remedy_for(gpu);
      const Severity severity = severity_of_lacking_archive(archives, kernels, gpu, users);
      if (severity != Severity::error) finding.milder = severity;
    }
  }
}

}  // namespace

void audit_gpus(const UsersGpus& users, const InstalledSet& audited, Diagnosis& diagnosis) {
  if (users.gpus.empty()) return;
  const std::deque<InstalledKernels> all = read_installed_kernels(audited, users.gpus);
  for (const InstalledKernels& kernels : all) {
    const auto has_kernels = [](const GpuFile& file) {
      return std::ranges::any_of(file.code->sets, &KernelSet::has_kernels);
    };
    if (std::ranges::any_of(kernels.files, has_kernels))
      audit_installed_kernels(kernels, users, all, diagnosis[kernels.installed]);
    if (!kernels.split.empty()) audit_installed_archives(kernels, users, diagnosis[kernels.installed]);
  }
}

}  // namespace truewheel
