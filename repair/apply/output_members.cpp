#include "repair/apply/output_members.h"

#include "base/system/environment.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/record.h"

namespace truewheel {
namespace {

std::optional<int64_t> source_date() {
  const std::optional<std::string> text = environment_variable("SOURCE_DATE_EPOCH");
  if (!text) return std::nullopt;
  const std::optional<uint64_t> seconds = parse_unsigned(trim(*text));
  if (!seconds) refuse("`SOURCE_DATE_EPOCH` must be a number of seconds, not `{}`", *text);
  return static_cast<int64_t>(std::min<uint64_t>(*seconds, INT64_MAX));
}

DosTime latest_time(const Wheel& wheel) {
  return std::ranges::max(wheel.entries(), {}, &ZipEntry::time).time;
}

std::vector<OutputMember> carried_members(const Wheel& wheel, const Plan& plan) {
  std::vector<OutputMember> members;
  members.reserve(wheel.entries().size() + plan.additions.size() + 2);  // With the SBOM and RECORD.
  for (const ZipEntry& entry : wheel.entries())
    members.push_back({OutputMember::Kind::from_input, entry.name, entry.mode, entry.time, &entry});
  const auto named = [&](const std::string& name) -> OutputMember& {
    return members[static_cast<size_t>(&wheel.entry(name) - wheel.entries().data())];
  };
  for (const MemberEdit& edit : plan.elf_edits) named(edit.member).edit = edit.edit;
  for (const TextEdit& edit : plan.text_edits) {
    OutputMember& member = named(edit.member);
    member.kind = OutputMember::Kind::from_text;
    member.entry = nullptr;
    member.text = &edit.text;
  }
  for (const std::string& member : plan.made_executable) named(member).mode |= 0111;
  const std::string sbom = rewrites_sbom(wheel, plan) ? wheel.dist_info() + sbom_file : "";
  std::erase_if(members, [&](const OutputMember& member) {
    return member.name == sbom || belongs_to_record(wheel.dist_info(), member.name);
  });
  for (OutputMember& member : members) member.name = plan.renamed(member.name);
  return members;
}

OutputMember added_output(const Wheel& wheel, const Addition& addition, DosTime time) {
  OutputMember member{.name = addition.member, .mode = addition.mode, .time = time, .edit = addition.edit};
  if (const FromFile* file = addition.file()) {
    member.kind = OutputMember::Kind::from_file;
    member.source = &file->path;
  } else if (const FromMember* copy = addition.copy()) {
    member.entry = &wheel.entry(copy->name);
  } else {
    member.kind = OutputMember::Kind::from_text;
    member.text = &addition.text()->text;
  }
  return member;
}

}  // namespace

bool rewrites_sbom(const Wheel& wheel, const Plan& plan) {
  const std::string sbom = wheel.dist_info() + sbom_file;
  if (!plan.sbom.empty()) return true;
  if (wheel.find(sbom) == nullptr) return false;
  if (!plan.elf_edits.empty()) return true;
  if (plan.text_edits.empty()) return false;
  const std::set<std::string> listed = members_in_sbom(wheel.read(sbom));
  return std::ranges::any_of(plan.text_edits, [&](const TextEdit& edit) { return listed.contains(edit.member); });
}

int64_t output_time(const Wheel& wheel) {
  return source_date().value_or(unix_time_from_dos(valid_dos_time(latest_time(wheel))));
}

std::vector<OutputMember> output_members(const Wheel& wheel, const Plan& plan) {
  const DosTime latest = latest_time(wheel);
  const std::string dist_info = folder_of(plan.renamed(wheel.dist_info() + "/WHEEL"));  // The plan may rename it.
  const auto in_dist_info = [&](const OutputMember& member) { return member.name.starts_with(dist_info + "/"); };

  std::vector<OutputMember> members = carried_members(wheel, plan);
  std::vector<OutputMember> added;
  for (const Addition& addition : plan.additions) {
    const OutputMember member = added_output(wheel, addition, latest);
    (in_dist_info(member) ? members : added).push_back(member);
  }
  members.insert(std::ranges::find_if_not(members.rbegin(), members.rend(), in_dist_info).base(), added.begin(),
                 added.end());
  if (rewrites_sbom(wheel, plan))
    members.push_back({.kind = OutputMember::Kind::sbom, .name = dist_info + sbom_file, .time = latest});
  const ZipEntry* record = wheel.find(wheel.record_name());
  members.push_back(
      {OutputMember::Kind::record, dist_info + "/RECORD", record != nullptr ? record->mode : 0644, latest});

  // libzip stores a time as seconds, so one that is no date, such as all zeros, would not come back as it was.
  const std::optional<int64_t> fixed_time = source_date();
  for (OutputMember& member : members) {
    member.time = fixed_time ? dos_time_from_unix(*fixed_time) : valid_dos_time(member.time);
  }
  return members;
}

}  // namespace truewheel
