#include "bundler/plan/repair_plan.h"

#include "bundler/audit/dlopen.h"
#include "base/bytes/digest.h"
#include "formats/elf/layout.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/plan/attribution.h"
#include "bundler/plan/warnings.h"
#include "bundler/plan/linking.h"
#include "formats/python/installed_path.h"
#include "bundler/resolve/resolver.h"
#include "bundler/resolve/siblings.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// auditwheel's rule: eight digits of the unedited file's hash go before the first dot of its real name.
std::string hashed_name(const std::string& source, std::string_view sha256) {
  std::string name = base_name(source);
  const std::string mark = "-" + to_hex(sha256).substr(0, 8);
  const size_t dot = std::min(name.find('.'), name.size());
  return name.substr(0, dot).ends_with(mark) ? name : name.insert(dot, mark);
}

class RepairPlanner {
 public:
  RepairPlanner(const WheelContents& wheel, const RepairOptions& options, SourceFiles& sources)
      : wheel_(wheel),
        options_(options),
        sources_(sources),
        target_(target_of(wheel, options.tags.requested)),
        policy_(bundling_policy(wheel, target_, options.tags)),
        manifest_(load_manifest(options.manifest, wheel, target_, Purpose::repair)),
        lib_dir_(manifest_.lib_dir.value_or(wheel.name.distribution + options.lib_suffix)),
        system_(*target_.architecture, target_.libc, options.system),
        plan_{.output_name = wheel.name} {
    for (const Member& member : wheel.members) members_.emplace(installed_path(member.name), &member);
  }

  Plan plan() {
    Declared declared = find_declared(wheel_, target_, lib_dir_, manifest_, system_);
    problems_ = declared.problems;
    plan_.warnings = declared.warnings;
    plan_.made_executable = declared.made_executable;
    for (Binary& binary : declared.binaries) apply_search_path_rules(binary);

    const ResolveRules rules{target_, &policy_, manifest_, &system_};
    if (options_.installed) infer_siblings(wheel_, *options_.installed, declared.binaries, rules, manifest_);
    Resolution resolution = resolve(declared.binaries, rules);
    report_unmet_needs(resolution, declared.missing_libraries, target_, options_.package_hints, problems_,
                       plan_.warnings);
    read_sources(resolution, declared);
    place_bundled(resolution);
    report_idle_patterns(manifest_, resolution, problems_, plan_.warnings);
    audit(resolution);

    plan_binaries(resolution);
    plan_data_files(declared);
    problems_.raise_if_any();
    plan_tags(wheel_, target_, policy_, resolution, options_.tags, plan_);
    plan_attribution(wheel_, sources_, plan_);
    plan_record(resolution);
    return std::move(plan_);
  }

 private:
  void apply_search_path_rules(Binary& binary) const {
    binary.declared_search_path = declared_search_path(binary.member, manifest_, lib_dir_);
  }

  const Member* existing(const std::string& member) const {
    const auto found = members_.find(installed_path(member));
    return found == members_.end() ? nullptr : found->second;
  }

  void read_sources(const Resolution& resolution, const Declared& declared) {
    std::map<std::string, const ElfFile*> files;
    for (const Binary* binary : resolution.binaries) {
      if (!binary->source.empty()) files.emplace(binary->source, binary->elf);
    }
    for (const DeclaredFile& file : declared.files) files.emplace(file.source, nullptr);
    sources_.read(files, system_.sysroot());
  }

  bool gets_hashed_name(const Binary& binary) const {
    if (binary.source.empty() || binary.is_declared_file) return false;
    return binary.declaration != nullptr ? binary.declaration->rename : manifest_.rename;
  }

  void place_bundled(Resolution& resolution) {
    for (Binary* binary : resolution.binaries) {
      if (binary->source.empty()) continue;
      const SourceFile& source = sources_.at(binary->source);
      binary->dlopen_names = source.dlopen_names;
      if (binary->member.empty()) binary->member = join_path(lib_dir_, base_name(binary->found_at));
      if (gets_hashed_name(*binary)) {
        binary->member = join_path(folder_of(binary->member), hashed_name(binary->source, source.sha256));
      }
      apply_search_path_rules(*binary);
    }
  }

  /// What an edit cannot mend is reported now, before any work is done.
  void audit(const Resolution& resolution) {
    Findings findings;
    audit_siblings(wheel_, resolution, {target_, manifest_, options_.installed}, findings);
    audit_binaries(resolution, target_, findings);
    audit_dlopen(resolution, target_, manifest_, findings);
    for (const Finding& finding : findings.all()) {
      const std::string text = finding.message + ".\n" + finding.remedy;
      if (finding.kind->code == "executable-stack" && options_.clear_executable_stack) continue;
      // The file works with small pages, and we make it no worse.
      if (finding.is_error() && finding.kind->code != "page-alignment") {
        problems_.add("{}", text);
      } else {
        plan_.warnings.push_back(text);
      }
    }
    add_cautions(wheel_, target_, resolution, plan_.warnings);
    std::ranges::copy(resolution.warnings, std::back_inserter(plan_.warnings));
  }

  void plan_binaries(const Resolution& resolution) {
    LinkingRules rules{manifest_, {}, wheel_.name.distribution + ".scripts"};
    for (const Binary* binary : resolution.binaries) {
      rules.places.insert(installed_path(binary->member));
      if (binary->declaration != nullptr) rules.declared.emplace(binary->declaration, binary);
    }
    for (LibraryRule& rule : manifest_.libraries) {
      if (rules.declared.contains(&rule)) rule.member = rules.declared.at(&rule)->member;
    }
    for (const Binary* binary : resolution.binaries) {
      Linking linking = plan_linking(*binary, rules, problems_);
      add_requested_edits(*binary, linking);
      note_suppliers(*binary, linking);
      if (binary->source.empty()) {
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
         .copy_of = script.name,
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
    if (binary.is_declared_file) {
      file_edits_[binary.member] = linking.edit;
      return;
    }
    const SourceFile& source = sources_.at(binary.source);
    // An earlier repair may have bundled this very file.
    if (gets_hashed_name(binary) && existing(binary.member) != nullptr) return;
    add({.member = binary.member,
         .source = binary.source,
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
      const bool is_new = !library.source.empty();
      const bool executable =
          is_new ? sources_.at(library.source).executable : (existing(library.member)->mode & 0100) != 0;
      add({.member = member,
           .source = library.source,
           .copy_of = is_new ? "" : library.member,
           .size = library.elf->size,
           .mode = executable ? 0755U : 0644U,
           .edit = edit,
           .reason = "an alias of " + base_name(library.member)});
    }
  }

  void plan_data_files(const Declared& declared) {
    for (const DeclaredFile& file : declared.files) {
      const SourceFile& source = sources_.at(file.source);
      add({.member = file.member,
           .source = file.source,
           .size = source.size,
           .mode = file.rule->executable || source.executable ? 0755U : 0644U,
           .edit = file_edits_[file.member],
           .reason = "declared: " + file.rule->origin.place});
    }
  }

  /// Two equal files may claim one name; two different ones may not.
  void add(Addition addition) {
    const auto content = [&](const Addition& any) {
      return any.source.empty() ? any.copy_of : sources_.at(any.source).sha256;
    };
    const auto [place, is_new] = added_.emplace(installed_path(addition.member), plan_.additions.size());
    const std::string& from = addition.source.empty() ? addition.copy_of : addition.source;
    if (existing(addition.member) != nullptr) {
      problems_.add("`{}` cannot be added as `{}`: the wheel has another file there", from, addition.member);
    } else if (!is_new && content(plan_.additions[place->second]) != content(addition)) {
      problems_.add("`{}` and `{}` differ, and both would become `{}`", plan_.additions[place->second].source, from,
                    addition.member);
    }
    if (is_new) plan_.additions.push_back(std::move(addition));
  }

  void plan_record(const Resolution& resolution) {
    // A pattern that names a path of this machine is recorded as the names that it matched.
    Manifest recorded = manifest_;
    std::erase_if(recorded.exclude, [](const Pattern& pattern) { return has_text(pattern.glob, "/"); });
    for (const auto& [glob, names] : resolution.excluded) {
      for (const std::string& name : names) {
        if (matching_pattern(recorded.exclude, name) == nullptr) recorded.exclude.push_back({name});
      }
    }
    const std::optional<std::string> text = declaration_record(recorded);
    if (!text || text == wheel_.declarations) return;
    const std::string member = wheel_.dist_info + declarations_file;
    const std::string reason = "the declarations, for `truewheel check`";
    if (wheel_.declarations) plan_.text_edits.push_back({member, *text, reason});
    if (!wheel_.declarations) {
      plan_.additions.push_back({.member = member, .text = *text, .size = text->size(), .reason = reason});
    }
  }

  const WheelContents& wheel_;
  const RepairOptions& options_;
  SourceFiles& sources_;
  const Target target_;
  const Policy policy_;
  Manifest manifest_;
  const std::string lib_dir_;
  SystemLibraries system_;
  Plan plan_;
  Problems problems_;
  std::map<std::string, const Member*> members_;  // By installed path, like `added_`.
  std::map<std::string, size_t> added_;
  std::map<std::string, ElfEdit> file_edits_;
};

}  // namespace

Plan plan_repair(const WheelContents& wheel, const RepairOptions& options, SourceFiles& sources) {
  return RepairPlanner(wheel, options, sources).plan();
}

}  // namespace truewheel
