#include "bundler/plan/kpack_archives.h"

#include <algorithm>

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "bundler/audit/kpack.h"
#include "bundler/contents/member_places.h"
#include "bundler/gpu/compatibility.h"
#include "bundler/plan/kpack_search.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// Whether a search path keeps to folders that no other wheel installs into.
bool stays_in_own_package(const std::string& member, const std::string& search_path) {
  if (search_path.starts_with('/')) return false;
  if (!normal_path(search_path).starts_with("../")) return true;
  if (!is_in_site(member)) return false;
  const std::string name(scheme_path(member).rest);
  const std::string package = name.substr(0, name.find('/') + 1);
  return !package.empty() && normal_path(join_path(folder_of(name), search_path)).starts_with(package);
}

/// A path of the same length that starts in the library's folder: `.//.kpack/a` for `../.kpack/a`.
std::optional<std::string> path_below_library(const std::string& search_path) {
  std::string tail = normal_path(search_path);
  if (tail.starts_with('/')) tail.erase(0, std::min(tail.find('/', 1), tail.size() - 1) + 1);
  while (tail.starts_with("../")) tail.erase(0, 3);
  if (tail.empty() || has_text(tail, kpack_placeholder) != has_text(search_path, kpack_placeholder))
    return std::nullopt;
  return "." + std::string(search_path.size() - tail.size() - 1, '/') + tail;
}

/// An archive that is to be in the wheel.
struct WantedArchive {
  std::string source;
  std::vector<std::string> libraries;
};

/// What one library's search paths lead to.
struct ArchiveSurvey {
  std::vector<std::string> searched;
  HeldArchives held;             // Those that the wheel has, or gets by a declaration.
  std::vector<GpuTarget> found;  // Of those on this machine.
};

std::string absent_archives_text(const Addition& library, const std::vector<std::string>& gpus,
                                 const ArchiveSurvey& survey) {
  std::vector<std::string> others;
  for (const GpuTarget& target : survey.found) add_unique(others, target.name());
  std::string text = fmt::format("`{}` keeps its kernels in archives, and there is none{} at {}", library.origin(),
                                 gpus.empty() ? "" : " for " + join_quoted(gpus), join_quoted(survey.searched));
  if (!others.empty()) text += ", only for " + join_quoted(others);
  const std::string processor = gpus.empty() ? "gfx942" : gpus.front().substr(0, gpus.front().find(':'));
  text += fmt::format(
      ".\nInstall ROCm's device packages, such as `rocm-sdk-device-{}`, or leave the library to the user "
      "with `--exclude`.",
      processor);
  if (gpus.empty()) return text;
  return text +
         fmt::format(" If it is never used there, declare a `[[gpu-gap]]` for `*/{}*`.", stem_of(library.origin()));
}

class KpackPlanner {
 public:
  KpackPlanner(const WheelContents& wheel, const MemberAccess& access, const KpackRules& rules, SourceFiles& sources,
               Plan& plan, Problems& problems)
      : access_(access),
        rules_(rules),
        sources_(sources),
        plan_(plan),
        problems_(problems),
        search_(rules.sysroot, plan.warnings),
        promised_(promised_amd_gpus(rules.manifest)) {
    for (const Member& member : wheel.members) members_.emplace(installed_path(member.name), &member);
    for (const Addition& addition : plan.additions) added_.emplace(installed_path(addition.member), addition.origin());
  }

  void plan_library(Addition& library, const Section& section) {
    try {
      const File file = File::open(library.origin());
      const KpackReference reference = read_kpack_reference(file, section);
      ArchiveSurvey survey;
      for (const std::string& path : reference.search_paths) {
        const std::string planned = follow(library, path, survey);
        if (planned == path) continue;
        library.edit.replace_data.push_back({section.name, kpack_path_offset(file, section, path), path, planned});
      }
      judge(library, survey);
    } catch (const Error& error) {
      report(fmt::format("the kernels of `{}` cannot be bundled: {}", library.origin(), error.what()));
    }
  }

  void add_archives() {
    std::map<std::string, const ElfFile*> files;
    for (const auto& [member, archive] : wanted_) files.emplace(archive.source, nullptr);
    sources_.read(files, rules_.sysroot);
    for (const auto& [member, archive] : wanted_) add_archive(member, archive);
  }

 private:
  /// Takes the archives that one search path leads to. Returns the path as the library must have it in the wheel.
  std::string follow(const Addition& library, const std::string& path, ArchiveSurvey& survey) {
    survey.searched.push_back(search_.place_of(library.origin(), path));
    std::vector<FoundArchive> archives = search_.archives_at(survey.searched.back());
    for (const FoundArchive& archive : archives) std::ranges::copy(archive.targets, std::back_inserter(survey.found));
    std::erase_if(archives, [&](const FoundArchive& archive) { return !is_wanted(archive); });

    std::string planned = archives.empty() ? path : path_in_wheel(library.member, path);
    for (const auto& [place, member] : members_) survey.held.consider(library.member, planned, place);
    for (const auto& [place, source] : added_) survey.held.consider(library.member, planned, place);
    for (const FoundArchive& archive : archives) {
      const std::optional<KpackIndex>& index = search_.index_of(archive.source);
      if (!index && archive.targets.empty()) survey.held.has_unknown = true;
      const std::string name = replace_all(planned, kpack_placeholder, archive.target_text);
      want(archive.source, normal_path(join_path(folder_of(library.member), name)), library);
    }
    return planned;
  }

  bool is_wanted(const FoundArchive& archive) const {
    return promised_.empty() || archive.targets.empty() ||
           std::ranges::any_of(archive.targets, [&](const GpuTarget& target) {
             return std::ranges::any_of(promised_, [&](const Gpu& gpu) { return serves(target, gpu); });
           });
  }

  std::string path_in_wheel(const std::string& member, const std::string& path) const {
    if (stays_in_own_package(member, path)) return path;
    const std::optional<std::string> changed = rules_.may_edit ? path_below_library(path) : std::nullopt;
    if (changed) return *changed;
    fail("as `{}` it would look for them in `{}`, outside the wheel's own folders, and it cannot be edited here.\n{}",
         member, path,
         path.starts_with('/') ? "Let `repair` bundle it."
                               : "Put it in a deeper folder, such as `PACKAGE/lib`, with `--dest` or `lib-dir`.");
  }

  void want(const std::string& source, const std::string& member, const Addition& library) {
    if (!is_plain_relative_path(member) || !is_utf8(member)) fail("`{}` has a name that a wheel cannot hold", source);
    WantedArchive& archive = wanted_.try_emplace(member, WantedArchive{source}).first->second;
    require_same(archive.source, source, member);
    add_unique(archive.libraries, base_name(library.member));
  }

  /// An archive that is absent was not installed. One that lacks the library is left to the audit.
  void judge(const Addition& library, ArchiveSurvey& survey) {
    if (survey.held.has_unknown || matching_pattern(rules_.manifest.optional_members, library.member) != nullptr)
      return;
    std::ranges::copy(survey.held.targets, std::back_inserter(survey.found));
    const std::vector<std::string> unfound = gpus_without_archive(library.member, survey.found, rules_.manifest);
    if (!unfound.empty() || (survey.found.empty() && promised_.empty())) {
      report(absent_archives_text(library, unfound, survey));
    }
  }

  void add_archive(const std::string& member, const WantedArchive& archive) {
    const SourceFile& source = sources_.at(archive.source);
    const std::string place = installed_path(member);
    if (const auto held = members_.find(place); held != members_.end()) {
      if (held->second->size != source.size || access_.digest(held->second->name, "sha256") != source.sha256) {
        report(fmt::format("`{}` cannot be added as `{}`: the wheel has another file there", archive.source, member));
      }
    } else if (const auto added = added_.find(place); added != added_.end()) {
      require_same(added->second, archive.source, member);
    } else {
      plan_.additions.push_back({.member = member,
                                 .content = sources_.content(archive.source),
                                 .size = source.size,
                                 .reason = "the kernels of " + join(archive.libraries, ", ")});
    }
  }

  void require_same(const std::string& first, const std::string& second, const std::string& member) {
    if (first == second || (is_file(first) && same_bytes(File::open(first), File::open(second)))) return;
    report(fmt::format("`{}` and `{}` differ, and both would become `{}`", first, second, member));
  }

  /// A library with aliases comes here once for each.
  void report(const std::string& problem) {
    if (!contains(problems_.messages(), problem)) problems_.add("{}", problem);
  }

  const MemberAccess& access_;
  const KpackRules& rules_;
  SourceFiles& sources_;
  Plan& plan_;
  Problems& problems_;
  KpackSearch search_;
  const std::vector<Gpu> promised_;
  std::map<std::string, const Member*> members_;  // By installed path, like `added_`.
  std::map<std::string, std::string> added_;      // The sources of what the plan had before.
  std::map<std::string, WantedArchive> wanted_;   // By member.
};

}  // namespace

void plan_kpack_archives(const WheelContents& wheel, const MemberAccess& access, const KpackRules& rules,
                         SourceFiles& sources, Plan& plan, Problems& problems) {
  std::optional<KpackPlanner> planner;
  for (Addition& addition : plan.additions) {
    if (addition.file() == nullptr) continue;
    const std::optional<Section>& section = sources.at(addition.origin()).kpack_section;
    if (!section) continue;
    if (!planner) planner.emplace(wheel, access, rules, sources, plan, problems);
    planner->plan_library(addition, *section);
  }
  if (planner) planner->add_archives();
}

}  // namespace truewheel
