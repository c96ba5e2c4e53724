#include "bundler/plan/file_plans.h"

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/programs.h"
#include "bundler/plan/launcher.h"
#include "bundler/plan/linking.h"
#include "bundler/plan/placement.h"
#include "bundler/resolve/same_name.h"
#include "formats/elf/layout.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

std::string reason_to_bundle(const Binary& library) {
  if (library.declaration != nullptr) return "declared: " + library.declaration->origin.place;
  const Binary& first = *library.needed_by;
  const bool is_linked = first.links(library);
  std::string reason = (is_linked ? "needed by " : "opened by ") + base_name(first.member);
  if (!is_linked || library.opened_by == nullptr) return reason;
  return fmt::format("{}; {} opens it by this name", reason, base_name(library.opened_by->member));
}

class FilePlanner {
 public:
  FilePlanner(const WheelContents& wheel, const MemberAccess& access, const FilePlanRules& rules,
              const SourceFiles& sources, Plan& plan, Problems& problems)
      : wheel_(wheel), access_(access), rules_(rules), sources_(sources), plan_(plan), problems_(problems) {
    for (const Member& member : wheel.members) members_.emplace(installed_path(member.name), &member);
  }

  void plan_binaries(const Resolution& resolution, const ExtraLinksByBinary& links) {
    LinkingRules linking_rules{rules_.manifest, resolution.target.libc, wheel_.name.distribution + ".scripts"};
    for (const Binary* binary : resolution.binaries) linking_rules.places.insert(installed_path(binary->member));
    for (const auto& [place, member] : resolution.unloadable) linking_rules.places.insert(place);
    for (Binary* binary : resolution.binaries) {
      const ExtraLinks& extra = links.at(binary);
      Linking linking = plan_linking(*binary, extra, linking_rules, problems_);
      add_requested_edits(*binary, linking);
      note_suppliers(*binary, extra, linking);
      if (binary->is_member()) {
        plan_member(*binary, linking);
      } else {
        plan_bundled(*binary, linking);
      }
      if (binary->declaration != nullptr) plan_aliases(*binary, linking.edit);
    }
  }

  void plan_data_files(const Declared& declared) {
    for (const DeclaredFile& file : declared.files) {
      const SourceFile& source = sources_.at(file.source);
      add({.member = file.member,
           .content = sources_.content(file.source),
           .size = source.size,
           .mode =
               file.rule->executable || source.executable || declared_programs_.contains(file.member) ? 0755U : 0644U,
           .edit = file_edits_[file.member],
           .reason = "declared: " + file.rule->origin.place});
    }
  }

 private:
  const Member* existing(const std::string& member) const {
    const auto found = members_.find(installed_path(member));
    return found == members_.end() ? nullptr : found->second;
  }

  void note_suppliers(const Binary& binary, const ExtraLinks& extra, const Linking& linking) {
    const auto note = [&](const Binary* supplier) {
      if (supplier == nullptr) return;
      const std::string& member = supplier->member;
      plan_.suppliers[linking.moved_to.empty() ? binary.member : linking.moved_to][base_name(member)] = member;
    };
    std::ranges::for_each(extra.opened, note);
    std::ranges::for_each(binary.needs, note, &Need::binary);
  }

  void add_requested_edits(const Binary& binary, Linking& linking) const {
    ElfEdit& edit = linking.edit;
    edit.strip = rules_.strip;
    if (rules_.split_debug_files) edit.debug_split.emplace();
    edit.clear_executable_stack =
        rules_.clear_executable_stack && wants_executable_stack(*binary.elf) && !binary.elf->is_program();
    if (edit.strip || edit.clear_executable_stack) linking.reasons.emplace_back("it was asked for");
    edit.soname = new_soname(binary, rules_.manifest);
  }

  void plan_member(const Binary& binary, const Linking& linking) {
    const Member& first = *existing(binary.member);
    if (first.name != binary.member && !linking.edit.empty() && is_script(installed_path(first.name))) {
      problems_.add("`{}` and `{}` are one program, which must be edited; pack it once", first.name, binary.member);
    }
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
    // `.data/data/bin` is the same folder, but only in `.data/scripts` does `#!python` get its interpreter.
    const std::string launcher = in_scheme(script.name, "scripts", base_name(script.name));
    if (launcher != script.name) plan_.renames[script.name] = launcher;
    if (std::ranges::any_of(wheel_.members,
                            [](const Member& member) { return scheme_path(member.name).scheme == "data"; })) {
      plan_.warnings.push_back(fmt::format(
          "`{}` moves to `{}`. If it looks for the files of `.data/data` from its own place, it will not find them",
          binary.member, linking.moved_to));
    }
  }

  void plan_bundled(const Binary& binary, const Linking& linking) {
    if (!linking.moved_to.empty()) {
      problems_.add("`{}` needs bundled libraries, so give it a `dest` inside the package", binary.member);
    }
    if (binary.kind == Binary::Kind::declared_file) {
      file_edits_[binary.member] = linking.edit;
      if (is_started(*binary.elf, binary.member)) declared_programs_.insert(binary.member);
      return;
    }
    const SourceFile& source = sources_.at(binary.source);
    // An earlier repair may have bundled this very file.
    if (gets_hashed_name(binary, rules_.manifest) && existing(binary.member) != nullptr) return;
    add({.member = binary.member,
         .content = sources_.content(binary.source),
         .size = source.size,
         .mode = source.executable ? 0755U : 0644U,
         .edit = linking.edit,
         .reason = reason_to_bundle(binary)});
  }

  void plan_aliases(Binary& library, const ElfEdit& edit) {
    for (const std::string& alias : library.declaration->aliases) {
      const std::string member = join_path(folder_of(library.member), alias);
      if (const Member* held = existing(member); held != nullptr && held->elf) {
        Binary copy{.elf = held->elf.get(), .member = held->name, .sha256 = held->sha256};
        if (is_same_build(copy, library, &access_)) continue;
      }
      if (!is_plain_file_name(alias)) fail("the alias `{}` is not a file name", alias);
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

  const WheelContents& wheel_;
  const MemberAccess& access_;
  const FilePlanRules& rules_;
  const SourceFiles& sources_;
  Plan& plan_;
  Problems& problems_;
  std::map<std::string, const Member*> members_;  // By installed path, like `added_`.
  std::map<std::string, size_t> added_;
  std::map<std::string, ElfEdit> file_edits_;
  std::set<std::string> declared_programs_;
};

}  // namespace

void plan_files(const WheelContents& wheel, const MemberAccess& access, const Resolution& resolution,
                const ExtraLinksByBinary& links, const Declared& declared, const FilePlanRules& rules,
                const SourceFiles& sources, Plan& plan, Problems& problems) {
  FilePlanner planner(wheel, access, rules, sources, plan, problems);
  planner.plan_binaries(resolution, links);
  planner.plan_data_files(declared);
}

}  // namespace truewheel
