#include "bundler/plan/text_edits.h"

#include <algorithm>

#include "bundler/plan/tags.h"
#include "bundler/provenance/package.h"
#include "formats/python/requirement.h"
#include "formats/python/version.h"
#include "base/text/text.h"
#include "repair/apply/output_members.h"
#include "formats/python/requirement_edit.h"

namespace truewheel {
namespace {

std::string planned_text(const Wheel& wheel, const Plan& plan, const std::string& member) {
  const auto edit = std::ranges::find(plan.text_edits, member, &TextEdit::member);
  return edit == plan.text_edits.end() ? wheel.read(member) : edit->text;
}

void rewrite(const Wheel& wheel, const TextEdit& edit, Plan& plan) {
  if (edit.text == planned_text(wheel, plan, edit.member)) return;
  const auto earlier = std::ranges::find(plan.text_edits, edit.member, &TextEdit::member);
  if (earlier == plan.text_edits.end()) return plan.text_edits.push_back(edit);
  *earlier = {edit.member, edit.text, earlier->reason + "; " + edit.reason};
}

/// These fields are repeated in the file name, and have flags of their own.
void require_same_identity(const Wheel& wheel, const std::string& member, const std::string& text) {
  if (member != wheel.dist_info() + "/METADATA" && member != wheel.dist_info() + "/WHEEL") return;
  const Metadata before(wheel.read(member));
  for (const char* field : {"Name", "Version", "Build", "Tag"}) {
    if (Metadata(text).values(field) == before.values(field)) continue;
    fail("a patch cannot change `{}` in `{}`; see `--local-version` and `--plat`", field, member);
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

/// Our own two files in `.dist-info` name the wheel's version, and members by their paths.
void relabel_own_records(const Wheel& wheel, const std::string& label, Plan& plan) {
  const WheelName& name = wheel.name();
  const std::string data = wheel.dist_info().substr(0, wheel.dist_info().rfind('.')) + ".data/";
  const auto purl = [&](const std::string& version) {
    return '"' + package_url("pypi", normal_name(name.distribution), version) + '"';
  };
  for (const char* file : {declarations_file, sbom_file}) {
    const std::string member = wheel.dist_info() + file;
    if (wheel.find(member) == nullptr) continue;
    std::string text = replace_all(planned_text(wheel, plan, member), data, relabelled_path(data, label));
    // In the SBOM, the version of the wheel is the first one after its `bom-ref`.
    const std::string old_version = fmt::format(R"("version": "{}")", name.version);
    const size_t at = text.find(old_version, text.find(purl(name.version)));
    if (at != std::string::npos) {
      text.replace(at, old_version.size(), fmt::format(R"("version": "{}")", plan.output_name.version));
    }
    text = replace_all(text, purl(name.version), purl(plan.output_name.version));
    rewrite(wheel, {member, text, "it names the version"}, plan);
  }
}

}  // namespace

void plan_patches(const Wheel& wheel, const std::vector<Patch>& patches, Plan& plan) {
  const TextReader read = [&](const std::string& member) -> std::optional<std::string> {
    if (belongs_to_record(wheel, member)) fail("a patch cannot change `{}`, which is made afresh", member);
    const ZipEntry* entry = wheel.find(member);
    if (entry == nullptr) return std::nullopt;
    if (entry->size > max_patched_size) fail("`{}` is over the limit of {}", member, human_size(max_patched_size));
    return wheel.read(member);
  };
  for (const auto& [member, text] : patched_texts(patches, read)) {
    if (wheel.find(member) == nullptr) {
      plan.additions.push_back({.member = member, .text = text, .size = text.size(), .reason = "made by a patch"});
    } else {
      require_same_identity(wheel, member, text);
      rewrite(wheel, {member, text, "patched"}, plan);
    }
  }
}

void plan_requirement(const Wheel& wheel, const std::string& requirement, Plan& plan) {
  const std::string member = wheel.dist_info() + "/METADATA";
  Metadata metadata(planned_text(wheel, plan, member));
  const std::string old = set_requirement(metadata, requirement);
  rewrite(wheel, {member, metadata.text(), fmt::format("`{}` becomes `{}`", old, trim(requirement))}, plan);
}

void plan_platforms(const Wheel& wheel, const std::vector<std::string>& platforms, Plan& plan) {
  const WheelContents contents{.name = wheel.name(),
                               .dist_info = wheel.dist_info(),
                               .wheel_info = planned_text(wheel, plan, wheel.dist_info() + "/WHEEL")};
  Plan retagged{.output_name = plan.output_name};
  retag(contents, platforms, retagged);
  plan.output_name = retagged.output_name;
  for (const TextEdit& edit : retagged.text_edits) rewrite(wheel, edit, plan);
}

void plan_local_version(const Wheel& wheel, const std::string& label, Plan& plan) {
  plan.output_name.version = relabelled(wheel.name().version, label);
  const std::string member = wheel.dist_info() + "/METADATA";
  const std::string text = relabelled_metadata(planned_text(wheel, plan, member), label);
  rewrite(wheel, {member, text, "the version is now " + plan.output_name.version}, plan);
  relabel_own_records(wheel, label, plan);
  for (const ZipEntry& entry : wheel.entries()) {
    std::string name = relabelled_path(entry.name, label);
    if (name != entry.name && !belongs_to_record(wheel, entry.name)) plan.renames[entry.name] = std::move(name);
  }
  for (Addition& addition : plan.additions) addition.member = relabelled_path(addition.member, label);
}

}  // namespace truewheel
