#include "bundler/plan/text_edits.h"

#include <algorithm>

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "bundler/audit/installers.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/plan/tags.h"
#include "formats/python/build_tag.h"
#include "formats/python/entry_points.h"
#include "formats/python/record.h"
#include "formats/python/requirement.h"
#include "formats/python/requirement_edit.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

std::string planned_text(const EditedWheel& wheel, const Plan& plan, const std::string& member) {
  const std::optional<std::string> edited = plan.edited_text(member);
  return edited ? *edited : wheel.access.text(member);
}

void rewrite(const EditedWheel& wheel, const TextEdit& edit, Plan& plan) {
  if (edit.text != planned_text(wheel, plan, edit.member)) plan.edit_text(edit);
}

/// These fields are repeated in the file name, and have flags of their own.
void require_same_identity(const EditedWheel& wheel, const std::string& member, const std::string& text) {
  if (member != wheel.contents.dist_info + "/METADATA" && member != wheel.contents.dist_info + "/WHEEL") return;
  const Metadata before(wheel.access.text(member));
  for (const char* field : {"Name", "Version", "Build", "Tag"}) {
    if (Metadata(text).values(field) == before.values(field)) continue;
    fail("a patch cannot change `{}` in `{}`; see `--local-version`, `--build-tag` and `--plat`", field, member);
  }
}

/// The audit of the output does not read this file.
void require_no_worse_entry_points(const std::string& before, const std::string& after) {
  const std::vector<std::string> known = entry_point_defects(before);
  for (const std::string& defect : entry_point_defects(after)) {
    if (!contains(known, defect)) refuse("installers could not use the patched `entry_points.txt`: {}", defect);
  }
}

std::string relabelled(const std::string& version, const std::string& label) {
  return version.substr(0, version.find('+')) + (label.empty() ? "" : "+" + label);
}

/// `name-1.0+old.dist-info/x` as `name-1.0+new.dist-info/x`, and likewise for `.data`. Other paths stay.
std::string relabelled_path(const std::string& path, const std::string& label) {
  const std::string top = path.substr(0, path.find('/'));
  if (top == path || !has_text(top, "-") || (!top.ends_with(".dist-info") && !top.ends_with(".data"))) return path;
  const size_t suffix = top.rfind('.');
  return relabelled(top.substr(0, suffix), label) + path.substr(suffix);
}

std::string relabelled_metadata(const std::string& text, const std::string& label) {
  Metadata metadata(text);
  const std::string old = metadata.value("Version").value_or("");
  const std::optional<Version> version = parse_version(old);
  if (!version) fail("METADATA has no valid `Version`");
  if (relabelled(old, label) == old) return text;
  metadata.replace("Version", 0, relabelled(old, label));

  // An extra may require its own distribution at this very version, which would no longer exist.
  const std::vector<std::string> fields = metadata.values("Requires-Dist");
  for (size_t i = 0; i < fields.size() && !version->local.empty(); ++i) {
    if (!has_text(fields[i], old)) continue;
    if (parse_requirement(fields[i]).name != normal_name(metadata.value("Name").value_or(""))) continue;
    metadata.replace("Requires-Dist", i, replace_all(fields[i], old, relabelled(old, label)));
  }
  return metadata.text();
}

/// Our own two files in `.dist-info` name members by their paths, and the SBOM names the wheel's version.
void relabel_own_files(const EditedWheel& wheel, const std::string& label, Plan& plan) {
  const std::string& dist_info = wheel.contents.dist_info;
  const std::string data = dist_info.substr(0, dist_info.rfind('.')) + ".data/";
  const auto with_new_paths = [&](std::string text) {
    for (const std::string& folder : {data, dist_info + "/"})
      text = replace_all(text, folder, relabelled_path(folder, label));
    return text;
  };
  const std::string reason = "it names the version";

  const std::string declarations = dist_info + declarations_file;
  const auto added = std::ranges::find(plan.additions, declarations, &Addition::member);
  if (added != plan.additions.end()) {
    *added = text_addition(declarations, with_new_paths(added->text()->text), added->reason);
  } else if (wheel.contents.declarations) {
    rewrite(wheel, {declarations, with_new_paths(planned_text(wheel, plan, declarations)), reason}, plan);
  }
  if (wheel.contents.sbom && plan.output_name.version != wheel.contents.name.version) {
    const std::string sbom = dist_info + sbom_file;
    rewrite(wheel, {sbom, sbom_for_version(with_new_paths(planned_text(wheel, plan, sbom)), plan.output_name), reason},
            plan);
  }
}

}  // namespace

void plan_patches(const EditedWheel& wheel, const std::vector<Patch>& patches, Plan& plan) {
  const TextReader read = [&](const std::string& member) -> std::optional<std::string> {
    if (belongs_to_record(wheel.contents.dist_info, member))
      fail("a patch cannot change `{}`, which is made afresh", member);
    const Member* entry = wheel.contents.find(member);
    if (entry == nullptr) return std::nullopt;
    if (entry->size > max_patched_size) fail("`{}` is over the limit of {}", member, human_size(max_patched_size));
    return wheel.access.text(member);
  };
  for (const auto& [member, text] : patched_texts(patches, read)) {
    if (member == wheel.contents.dist_info + declarations_file) plan.affected = Affected::all_binaries;
    if (member == wheel.contents.dist_info + entry_points_file) {
      require_no_worse_entry_points(read(member).value_or(""), text);
    }
    if (wheel.contents.find(member) == nullptr) {
      plan.additions.push_back(text_addition(member, text, "made by a patch"));
    } else {
      require_same_identity(wheel, member, text);
      rewrite(wheel, {member, text, "patched"}, plan);
    }
  }
}

void plan_requirement(const EditedWheel& wheel, const std::string& requirement, Plan& plan) {
  const std::string member = wheel.contents.dist_info + "/METADATA";
  Metadata metadata(planned_text(wheel, plan, member));
  const std::string old = set_requirement(metadata, requirement);
  rewrite(wheel, {member, metadata.text(), fmt::format("`{}` becomes `{}`", old, trim(requirement))}, plan);
}

void plan_added_requirement(const EditedWheel& wheel, const std::string& requirement, Plan& plan) {
  const std::string member = wheel.contents.dist_info + "/METADATA";
  Metadata metadata(planned_text(wheel, plan, member));
  add_requirement(metadata, requirement);
  rewrite(wheel, {member, metadata.text(), fmt::format("it now requires `{}`", requirement)}, plan);
}

void plan_platforms(const EditedWheel& wheel, const std::vector<std::string>& platforms, Plan& plan) {
  const WheelContents contents{.name = wheel.contents.name,
                               .dist_info = wheel.contents.dist_info,
                               .wheel_info = planned_text(wheel, plan, wheel.contents.dist_info + "/WHEEL")};
  Plan retagged{.output_name = plan.output_name};
  retag(contents, platforms, retagged);
  plan.output_name = retagged.output_name;
  for (const TextEdit& edit : retagged.text_edits) rewrite(wheel, edit, plan);
}

void plan_build_tag(const EditedWheel& wheel, const std::string& tag, Plan& plan) {
  const std::string& old = wheel.contents.name.build;
  if (tag == old) return;
  if (!tag.empty() && compare_build_tags(tag, old) <= 0) {
    plan.warnings.push_back(fmt::format("installers do not prefer the build tag `{}` to the wheel's `{}`", tag, old));
  }
  plan.output_name.build = tag;
  const std::string member = wheel.contents.dist_info + "/WHEEL";
  Metadata info(planned_text(wheel, plan, member));
  info.set("Build", tag.empty() ? std::vector<std::string>() : std::vector{tag});
  rewrite(wheel, {member, info.text(), tag.empty() ? "the build tag is gone" : "the build tag is now " + tag}, plan);
}

void plan_local_version(const EditedWheel& wheel, const std::string& label, Plan& plan) {
  plan.output_name.version = relabelled(wheel.contents.name.version, label);
  const std::string member = wheel.contents.dist_info + "/METADATA";
  const std::string text = relabelled_metadata(planned_text(wheel, plan, member), label);
  rewrite(wheel, {member, text, "the version is now " + plan.output_name.version}, plan);
  relabel_own_files(wheel, label, plan);
  const auto rename = [&](const std::string& name) {
    std::string relabelled_name = relabelled_path(name, label);
    if (relabelled_name != name && !belongs_to_record(wheel.contents.dist_info, name))
      plan.renames[name] = std::move(relabelled_name);
  };
  for (const Member& held : wheel.contents.members) rename(held.name);
  std::ranges::for_each(wheel.contents.archive.folders, rename);
  for (Addition& addition : plan.additions) addition.member = relabelled_path(addition.member, label);
  for (SbomComponent& component : plan.sbom) component.member = relabelled_path(component.member, label);
}

void plan_mark_removal(const WheelContents& wheel, Plan& plan) {
  for (const auto& [file, original] : {std::pair{"/METADATA", &wheel.metadata}, {"/WHEEL", &wheel.wheel_info}}) {
    const std::string member = wheel.dist_info + file;
    const std::string text = plan.edited_text(member).value_or(*original);
    if (mark_of(text).empty()) continue;
    plan.edit_text({member, std::string(without_mark(text)), "installers cannot read it with a byte order mark"});
  }
}

void plan_declarations(const WheelContents& wheel, const Manifest& declarations, Plan& plan) {
  const std::optional<std::string> text = declarations_text(declarations);
  if (!text || text == wheel.declarations) return;
  const std::string member = wheel.dist_info + declarations_file;
  const std::string reason = "the declarations, for `truewheel check`";
  if (wheel.declarations) {
    plan.text_edits.push_back({member, *text, reason});
  } else {
    plan.additions.push_back(text_addition(member, *text, reason));
  }
}

}  // namespace truewheel
