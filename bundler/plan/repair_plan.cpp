#include "bundler/plan/repair_plan.h"

#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/abi/release_table.h"
#include "bundler/audit/damage.h"
#include "bundler/audit/dlopen.h"
#include "bundler/audit/elf_files.h"
#include "bundler/audit/loading.h"
#include "bundler/audit/programs.h"
#include "bundler/audit/schemes.h"
#include "bundler/audit/sibling_claims.h"
#include "bundler/machine/sysroot_libc.h"
#include "bundler/plan/attribution.h"
#include "bundler/plan/candidates.h"
#include "bundler/plan/file_plans.h"
#include "bundler/plan/fixed_folders.h"
#include "bundler/plan/kept_declarations.h"
#include "bundler/plan/kpack_archives.h"
#include "bundler/plan/linking.h"
#include "bundler/plan/one_site.h"
#include "bundler/plan/opened_names.h"
#include "bundler/plan/placement.h"
#include "bundler/plan/promises.h"
#include "bundler/plan/start_up_lines.h"
#include "bundler/plan/text_edits.h"
#include "bundler/plan/unmatched_patterns.h"
#include "bundler/plan/warnings.h"
#include "bundler/policy/system_exports.h"
#include "bundler/resolve/mentions.h"
#include "bundler/resolve/resolver.h"
#include "bundler/resolve/siblings.h"

namespace truewheel {
namespace {

void require_no_edits(const Plan& plan) {
  std::vector<std::string> members;
  for (const MemberEdit& edit : plan.elf_edits) {
    if (edit.edit.changes_headers()) members.push_back(edit.member);
  }
  for (const Addition& addition : plan.additions) {
    if (addition.edit.changes_headers()) members.push_back(addition.member);
  }
  if (!members.empty()) fail("`--patcher none` was given, but these files must be edited: {}", join_quoted(members));
}

/// Each is indexed when it is first asked. An idle core can do that while the machine's libraries are found.
void index_tables_of_names(const Target& target) {
  has_export_table(target, "");
  releases_with_known_exports();
}

class RepairPlanner {
 public:
  RepairPlanner(const WheelContents& wheel, const Target& target, const MemberAccess& access,
                const RepairOptions& options, SourceFiles& sources)
      : wheel_(wheel),
        access_(access),
        options_(options),
        sources_(sources),
        target_(with_libc_of_sysroot(target, Sysroot(options.system.sysroot))),
        policy_(bundling_policy(wheel, target_, options.tags)),
        system_(*target_.architecture, target_.libc, options.system),
        manifest_(whole_manifest()),
        lib_dir_(lib_dir_of(manifest_)),
        plan_{.output_name = wheel.name, .guarantee = Guarantee::repaired} {}

  Plan plan() {
    if (options_.tags.update) require_known_libc(target_, ExitStatus::refused);
    Declared declared;
    Resolution resolution = resolve_with(declared);
    problems_ = declared.problems;
    plan_.warnings.insert(plan_.warnings.begin(), declared.warnings.begin(), declared.warnings.end());
    plan_.made_executable = declared.made_executable;

    SiblingHints owners(wheel_, options_.installed);
    report_unmet_needs(resolution, declared.missing_libraries, target_, options_.package_hints, problems_,
                       plan_.warnings, &owners);
    warn_of_bundled_siblings(resolution, owners, plan_.warnings);
    report_lacking_candidates(wheel_, access_, resolution, options_.installed, problems_, plan_.warnings);
    add_mentions(resolution, manifest_, system_);
    place_bundled(resolution, manifest_, lib_dir_);
    report_unmatched_patterns(wheel_, manifest_, resolution, problems_, plan_.warnings);
    audit(resolution);

    const ExtraLinksByBinary links = extra_links(resolution);
    const FilePlanRules file_rules{manifest_, options_.strip, options_.split_debug_files,
                                   options_.clear_executable_stack};
    plan_files(wheel_, access_, resolution, links, declared, file_rules, sources_, plan_, problems_);
    plan_kpack_archives(wheel_, access_, {manifest_, system_.sysroot(), options_.may_edit}, sources_, plan_, problems_);
    problems_.raise_if_any();
    plan_tags(wheel_, target_, policy_, resolution, options_.tags, plan_);
    Manifest kept = declarations_to_keep(manifest_, declared, resolution, links);
    plan_one_site(wheel_, kept, plan_);
    plan_mark_removal(wheel_, plan_);
    plan_attribution(wheel_, sources_, plan_);
    plan_declarations(wheel_, kept, plan_);
    if (!options_.may_edit) require_no_edits(plan_);
    hold_to_promised_gpus(wheel_, plan_);
    plan_start_up(wheel_, access_, options_.tags.requested, plan_);
    note_bundled_paths(wheel_, system_.sysroot(), plan_);
    if (manifest_.rename) note_kept_names(resolution, plan_.notes);
    return std::move(plan_);
  }

 private:
  std::string lib_dir_of(const Manifest& manifest) const {
    return manifest.lib_dir.value_or(wheel_.name.distribution + options_.lib_suffix);
  }

  Declared declared_by(const Manifest& manifest, const DeclaredHints& hints = {}) {
    const std::string lib_dir = lib_dir_of(manifest);
    Declared declared = find_declared(wheel_, target_, lib_dir, manifest, system_, hints);
    for (Binary& binary : declared.binaries)
      binary.declared_search_path = declared_search_path(binary.member, manifest, lib_dir);
    return declared;
  }

  /// What was given, and the siblings that `--site-packages` and `--with` show.
  Manifest whole_manifest() {
    Manifest given = load_manifest(options_.manifest, wheel_, target_, Purpose::repair);
    if (!options_.installed) return given;
    return with_inferred_siblings(wheel_, *options_.installed, declared_by(given).binaries, resolve_rules(given));
  }

  ResolveRules resolve_rules(const Manifest& manifest) {
    return {target_, &policy_, manifest, &system_, &wheel_, &access_};
  }

  /// Finds what is declared, and what that and the wheel need. Declared libraries may lie beside what is needed, so
  /// this can take another round. The result points into `declared`.
  Resolution resolve_with(Declared& declared) {
    DeclaredHints hints;
    while (true) {
      declared = declared_by(manifest_, hints);
      Resolution resolution = resolve_with_best_candidates(declared);
      read_sources(resolution, declared);
      if (!hints.learn(resolution, declared, system_)) return resolution;
    }
  }

  Resolution resolve_with_best_candidates(const Declared& declared) {
    while (true) {
      Resolution resolution = resolve(declared.binaries, resolve_rules(manifest_));
      const std::optional<std::string> warning =
          pass_over_lacking_candidate(wheel_, resolution, options_.installed, system_);
      if (!warning) return resolution;
      plan_.warnings.push_back(*warning);
    }
  }

  void read_sources(Resolution& resolution, const Declared& declared) {
    std::map<std::string, const ElfFile*> files;
    for (const Binary* binary : resolution.binaries) {
      if (!binary->is_member()) files.emplace(binary->source, binary->elf);
    }
    for (const DeclaredFile& file : declared.files) files.emplace(file.source, nullptr);
    sources_.read(files, system_.sysroot());
    for (Binary* binary : resolution.binaries) {
      if (binary->is_member()) continue;
      binary->dlopen_names = sources_.at(binary->source).dlopen_names;
      binary->sha256 = sources_.at(binary->source).sha256;
    }
  }

  /// What an edit cannot put right is reported now, before any work is done.
  void audit(const Resolution& resolution) {
    Findings findings;
    const AuditRules rules{target_, manifest_, options_.installed};
    audit_siblings(wheel_, resolution, rules, findings);
    audit_sibling_schemes(wheel_, resolution, rules, findings);
    audit_programs(wheel_, target_, manifest_, findings);
    audit_musl_release(resolution, findings);
    audit_elf_files(resolution, target_, findings);
    audit_dlopen(resolution, target_, manifest_, findings);
    for (const Finding& finding : findings.all()) {
      if (finding.code == FindingCode::executable_stack && options_.clear_executable_stack) continue;
      if (finding.code == FindingCode::undeclared_dlopen && finding.is_note()) continue;
      if (finding.code == FindingCode::program_not_executable) {
        add_unique(plan_.made_executable, finding.member);
      } else if (finding.kind().after_repair == AfterRepair::gone) {
        problems_.add("{}", finding.text());
      } else {
        plan_.warnings.push_back(finding.text());
        plan_.findings.push_back(finding);
      }
    }
    add_warnings(wheel_, resolution, plan_.warnings);
    std::ranges::copy(resolution.warnings, std::back_inserter(plan_.warnings));
  }

  ExtraLinksByBinary extra_links(const Resolution& resolution) {
    ExtraLinksByBinary links;
    link_opened_libraries(resolution, manifest_, links);
    if (options_.may_edit) {
      link_openings(resolution, links);
      link_bundled_openers(resolution, links);
    }
    link_programs_to_libpython(resolution, links);
    link_fixed_folders(resolution, manifest_, system_, links, plan_.warnings);
    return links;
  }

  const WheelContents& wheel_;
  const MemberAccess& access_;
  const RepairOptions& options_;
  SourceFiles& sources_;
  const Target target_;
  const Policy policy_;
  SystemLibraries system_;
  const Manifest manifest_;
  const std::string lib_dir_;
  Plan plan_;
  Problems problems_;
};

}  // namespace

Plan plan_repair(const WheelContents& wheel, const MemberAccess& access, const RepairOptions& options,
                 SourceFiles& sources) {
  require_readable_binaries(wheel, options.manifest);
  if (options.allow_pure && is_pure(wheel)) return plan_pure_wheel(wheel, options.manifest);
  const Target target = target_of(wheel, options.tags.requested);
  Plan plan;
  parallel_for(2, [&](size_t task) {
    if (task == 0) {
      plan = RepairPlanner(wheel, target, access, options, sources).plan();
    } else {
      index_tables_of_names(target);
    }
  });
  return plan;
}

std::string parse_lib_suffix(std::string text) {
  if (text.ends_with('/')) text.pop_back();
  if (!is_plain_relative_path("name" + text))
    refuse("`--lib-sdir` must keep the libraries inside the wheel, which `{}` does not", text);
  return text;
}

}  // namespace truewheel
