#include "bundler/plan/repair_plan.h"

#include "base/bytes/digest.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/declarations.h"
#include "bundler/audit/dlopen.h"
#include "bundler/audit/elf_files.h"
#include "bundler/plan/attribution.h"
#include "bundler/plan/linking.h"
#include "bundler/plan/text_edits.h"
#include "bundler/plan/warnings.h"
#include "bundler/resolve/resolver.h"
#include "bundler/resolve/siblings.h"
#include "formats/elf/layout.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// auditwheel's rule: eight digits of the unedited file's hash go before the first dot of its real name.
std::string hashed_name(const std::string& source, std::string_view sha256) {
  std::string name = base_name(source);
  const std::string mark = "-" + to_hex(sha256).substr(0, 8);
  const size_t dot = std::min(name.find('.'), name.size());
  return name.substr(0, dot).ends_with(mark) ? name : name.insert(dot, mark);
}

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

class RepairPlanner {
 public:
  RepairPlanner(const WheelContents& wheel, const RepairOptions& options, SourceFiles& sources)
      : wheel_(wheel),
        options_(options),
        sources_(sources),
        target_(target_of(wheel, options.tags.requested)),
        policy_(bundling_policy(wheel, target_, options.tags)),
        system_(*target_.architecture, target_.libc, options.system),
        manifest_(whole_manifest()),
        lib_dir_(lib_dir_of(manifest_)),
        plan_{.output_name = wheel.name, .guarantee = Guarantee::repaired} {
    for (const Member& member : wheel.members) members_.emplace(installed_path(member.name), &member);
  }

  Plan plan() {
    const Declared declared = declared_by(manifest_);
    problems_ = declared.problems;
    plan_.warnings = declared.warnings;
    plan_.made_executable = declared.made_executable;

    Resolution resolution = resolve(declared.binaries, {target_, &policy_, manifest_, &system_});
    report_unmet_needs(resolution, declared.missing_libraries, target_, options_.package_hints, problems_,
                       plan_.warnings);
    read_sources(resolution, declared);
    place_bundled(resolution);
    report_unmatched_patterns(manifest_, resolution, problems_, plan_.warnings);
    audit(resolution);

    plan_binaries(resolution);
    plan_data_files(declared);
    problems_.raise_if_any();
    plan_tags(wheel_, target_, policy_, resolution, options_.tags, plan_);
    plan_attribution(wheel_, sources_, plan_);
    plan_declarations(wheel_, declarations_to_keep(declared, resolution), plan_);
    if (!options_.may_edit) require_no_edits(plan_);
    return std::move(plan_);
  }

 private:
  std::string lib_dir_of(const Manifest& manifest) const {
    return manifest.lib_dir.value_or(wheel_.name.distribution + options_.lib_suffix);
  }

  Declared declared_by(const Manifest& manifest) {
    const std::string lib_dir = lib_dir_of(manifest);
    Declared declared = find_declared(wheel_, target_, lib_dir, manifest, system_);
    for (Binary& binary : declared.binaries)
      binary.declared_search_path = declared_search_path(binary.member, manifest, lib_dir);
    return declared;
  }

  /// What was given, and the siblings that `--site-packages` shows.
  Manifest whole_manifest() {
    Manifest given = load_manifest(options_.manifest, wheel_, target_, Purpose::repair);
    if (!options_.installed) return given;
    return with_inferred_siblings(wheel_, *options_.installed, declared_by(given).binaries,
                                  {target_, &policy_, given, &system_});
  }

  const Member* existing(const std::string& member) const {
    const auto found = members_.find(installed_path(member));
    return found == members_.end() ? nullptr : found->second;
  }

  void read_sources(const Resolution& resolution, const Declared& declared) {
    std::map<std::string, const ElfFile*> files;
    for (const Binary* binary : resolution.binaries) {
      if (!binary->is_member()) files.emplace(binary->source, binary->elf);
    }
    for (const DeclaredFile& file : declared.files) files.emplace(file.source, nullptr);
    sources_.read(files, system_.sysroot());
  }

  bool gets_hashed_name(const Binary& binary) const {
    if (binary.is_member() || binary.kind == Binary::Kind::declared_file) return false;
    return binary.declaration != nullptr ? binary.declaration->rename : manifest_.rename;
  }

  void place_bundled(Resolution& resolution) {
    for (Binary* binary : resolution.binaries) {
      if (binary->is_member()) continue;
      const SourceFile& source = sources_.at(binary->source);
      binary->dlopen_names = source.dlopen_names;
      if (binary->kind == Binary::Kind::needed_library)
        binary->member = join_path(lib_dir_, base_name(binary->found_at));
      if (gets_hashed_name(*binary)) {
        binary->member = join_path(folder_of(binary->member), hashed_name(binary->source, source.sha256));
      }
      binary->declared_search_path = declared_search_path(binary->member, manifest_, lib_dir_);
    }
  }

  /// What an edit cannot put right is reported now, before any work is done.
  void audit(const Resolution& resolution) {
    Findings findings;
    audit_siblings(wheel_, resolution, {target_, manifest_, options_.installed}, findings);
    audit_elf_files(resolution, target_, findings);
    audit_dlopen(resolution, target_, manifest_, findings);
    for (const Finding& finding : findings.all()) {
      if (finding.code == FindingCode::executable_stack && options_.clear_executable_stack) continue;
      if (finding.kind().after_repair == AfterRepair::gone) {
        problems_.add("{}", finding.text());
      } else {
        plan_.warnings.push_back(finding.text());
      }
    }
    add_warnings(wheel_, target_, resolution, plan_.warnings);
    std::ranges::copy(resolution.warnings, std::back_inserter(plan_.warnings));
  }

  void plan_binaries(const Resolution& resolution) {
    LinkingRules rules{manifest_, {}, wheel_.name.distribution + ".scripts"};
    for (const Binary* binary : resolution.binaries) {
      rules.places.insert(installed_path(binary->member));
      if (binary->declaration != nullptr) rules.declared.emplace(binary->declaration, binary);
    }
    for (const Binary* binary : resolution.binaries) {
      Linking linking = plan_linking(*binary, rules, problems_);
      add_requested_edits(*binary, linking);
      note_suppliers(*binary, linking);
      if (binary->is_member()) {
        plan_member(*binary, linking);
      } else {
        plan_bundled(*binary, linking);
      }
      if (binary->declaration != nullptr) plan_aliases(*binary, linking.edit);
    }
  }

  void note_suppliers(const Binary& binary, const Linking& linking) {
    for (const Need& need : binary.needs) {
      if (need.binary == nullptr) continue;
      const std::string& member = need.binary->member;
      plan_.suppliers[linking.moved_to.empty() ? binary.member : linking.moved_to][base_name(member)] = member;
    }
  }

  void add_requested_edits(const Binary& binary, Linking& linking) const {
    ElfEdit& edit = linking.edit;
    edit.strip = options_.strip;
    edit.clear_executable_stack =
        options_.clear_executable_stack && wants_executable_stack(*binary.elf) && !binary.elf->is_program();
    if (edit.strip || edit.clear_executable_stack) linking.reasons.emplace_back("it was asked for");
    if (gets_hashed_name(binary) && binary.elf->soname != base_name(binary.member)) {
      edit.soname = base_name(binary.member);
    }
  }

  void plan_member(const Binary& binary, const Linking& linking) {
    if (linking.moved_to.empty()) {
      if (!linking.edit.empty()) plan_.elf_edits.push_back({binary.member, linking.edit, join(linking.reasons, "; ")});
      return;
    }
    const Member& script = *existing(binary.member);
    add({.member = linking.moved_to,
         .content = FromMember{script.name},
         .size = script.size,
         .mode = script.mode | 0111,
         .edit = linking.edit,
         .reason = "the scripts folder is at no fixed distance from the libraries"});
    plan_.text_edits.push_back({script.name, launcher_script(linking.moved_to), "it now starts " + linking.moved_to});
  }

  void plan_bundled(const Binary& binary, const Linking& linking) {
    if (!linking.moved_to.empty()) {
      problems_.add("`{}` needs bundled libraries, so give it a `dest` inside the package", binary.member);
    }
    if (binary.kind == Binary::Kind::declared_file) {
      file_edits_[binary.member] = linking.edit;
      return;
    }
    const SourceFile& source = sources_.at(binary.source);
    // An earlier repair may have bundled this very file.
    if (gets_hashed_name(binary) && existing(binary.member) != nullptr) return;
    add({.member = binary.member,
         .content = sources_.content(binary.source),
         .size = source.size,
         .mode = source.executable ? 0755U : 0644U,
         .edit = linking.edit,
         .reason = binary.declaration != nullptr ? "declared: " + binary.declaration->origin.place
                                                 : "needed by " + base_name(binary.needed_by->member)});
  }

  void plan_aliases(const Binary& library, const ElfEdit& edit) {
    for (const std::string& alias : library.declaration->aliases) {
      const std::string member = join_path(folder_of(library.member), alias);
      const ElfFile* held = existing(member) != nullptr ? existing(member)->elf.get() : nullptr;
      const ElfFile& elf = *library.elf;
      if (held != nullptr && (elf.build_id.empty() ? held->soname == elf.soname : held->build_id == elf.build_id)) {
        continue;
      }
      if (!is_plain_relative_path(alias) || has_text(alias, "/")) fail("the alias `{}` is not a file name", alias);
      const bool is_new = !library.is_member();
      const bool executable =
          is_new ? sources_.at(library.source).executable : (existing(library.member)->mode & 0100) != 0;
      Addition copy{.member = member,
                    .content = FromMember{library.member},
                    .size = library.elf->size,
                    .mode = executable ? 0755U : 0644U,
                    .edit = edit,
                    .reason = "an alias of " + base_name(library.member)};
      if (is_new) copy.content = sources_.content(library.source);
      add(std::move(copy));
    }
  }

  void plan_data_files(const Declared& declared) {
    for (const DeclaredFile& file : declared.files) {
      const SourceFile& source = sources_.at(file.source);
      add({.member = file.member,
           .content = sources_.content(file.source),
           .size = source.size,
           .mode = file.rule->executable || source.executable ? 0755U : 0644U,
           .edit = file_edits_[file.member],
           .reason = "declared: " + file.rule->origin.place});
    }
  }

  /// Two equal files may claim one name; two different ones may not.
  void add(Addition addition) {
    const auto content = [&](const Addition& any) {
      return any.file() == nullptr ? any.origin() : sources_.at(any.file()->path).sha256;
    };
    const auto [place, is_new] = added_.emplace(installed_path(addition.member), plan_.additions.size());
    const std::string from = addition.origin();
    if (existing(addition.member) != nullptr) {
      problems_.add("`{}` cannot be added as `{}`: the wheel has another file there", from, addition.member);
    } else if (!is_new && content(plan_.additions[place->second]) != content(addition)) {
      problems_.add("`{}` and `{}` differ, and both would become `{}`", plan_.additions[place->second].origin(), from,
                    addition.member);
    }
    if (is_new) plan_.additions.push_back(std::move(addition));
  }

  /// The declarations, each with the members that meet it.
  Manifest declarations_to_keep(const Declared& declared, const Resolution& resolution) const {
    Manifest kept = manifest_;
    for (size_t i = 0; i < kept.libraries.size(); ++i) {
      const LibraryRule* rule = &manifest_.libraries[i];
      const auto binary = std::ranges::find(resolution.binaries, rule, &Binary::declaration);
      if (binary != resolution.binaries.end()) kept.libraries[i].member = (*binary)->member;
      if (declared.absent.contains(rule)) kept.libraries[i].member.clear();
      kept.libraries[i].injected = false;  // Every file that opens it now has a search path to it.
    }
    for (size_t i = 0; i < kept.files.size(); ++i) {
      const std::set<std::string>& members = declared.file_members.at(&manifest_.files[i]);
      kept.files[i].members.assign(members.begin(), members.end());
    }
    // A pattern that names a path of this machine is kept as the names that it matched.
    std::erase_if(kept.exclude, [](const Pattern& pattern) { return has_text(pattern.glob, "/"); });
    for (const auto& [glob, names] : resolution.excluded) {
      for (const std::string& name : names) {
        if (matching_pattern(kept.exclude, name) == nullptr) kept.exclude.push_back({name});
      }
    }
    return kept;
  }

  const WheelContents& wheel_;
  const RepairOptions& options_;
  SourceFiles& sources_;
  const Target target_;
  const Policy policy_;
  SystemLibraries system_;
  const Manifest manifest_;
  const std::string lib_dir_;
  Plan plan_;
  Problems problems_;
  std::map<std::string, const Member*> members_;  // By installed path, like `added_`.
  std::map<std::string, size_t> added_;
  std::map<std::string, ElfEdit> file_edits_;
};

}  // namespace

Plan plan_repair(const WheelContents& wheel, const RepairOptions& options, SourceFiles& sources) {
  if (options.allow_pure && is_pure(wheel)) return {.output_name = wheel.name, .keeps_input = true};
  return RepairPlanner(wheel, options, sources).plan();
}

std::string parse_lib_suffix(std::string text) {
  if (text.ends_with('/')) text.pop_back();
  if (!is_plain_relative_path("name" + text))
    refuse("`--lib-sdir` must keep the libraries inside the wheel, which `{}` does not", text);
  return text;
}

}  // namespace truewheel
