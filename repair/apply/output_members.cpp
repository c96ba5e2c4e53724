#include "repair/apply/output_members.h"

#include "base/system/environment.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

std::optional<DosTime> source_date() {
  const std::optional<std::string> text = environment_variable("SOURCE_DATE_EPOCH");
  if (!text) return std::nullopt;
  const std::optional<uint64_t> seconds = parse_unsigned(trim(*text));
  if (!seconds) refuse("`SOURCE_DATE_EPOCH` must be a number of seconds, not `{}`", *text);
  return dos_time_from_unix(static_cast<int64_t>(std::min<uint64_t>(*seconds, INT64_MAX)));
}

const ZipEntry& planned_entry(const Wheel& wheel, const std::string& member) {
  const ZipEntry* entry = wheel.find(member);
  if (entry == nullptr) fail("internal error: the plan names `{}`, which the wheel lacks", member);
  return *entry;
}

std::vector<OutputMember> carried_members(const Wheel& wheel, const Plan& plan) {
  std::vector<OutputMember> members;
  for (const ZipEntry& entry : wheel.entries()) members.push_back({entry.name, entry.mode, entry.time, &entry});
  const auto named = [&](const std::string& name) -> OutputMember& {
    return members[static_cast<size_t>(&planned_entry(wheel, name) - wheel.entries().data())];
  };
  for (const MemberEdit& edit : plan.elf_edits) named(edit.member).edit = edit.edit;
  for (const TextEdit& edit : plan.text_edits) {
    named(edit.member).entry = nullptr;
    named(edit.member).text = &edit.text;
  }
  for (const std::string& member : plan.made_executable) named(member).mode |= 0111;
  const std::string sbom = rewrites_sbom(wheel, plan) ? wheel.dist_info() + sbom_file : "";
  std::erase_if(members, [&](const OutputMember& member) {
    return member.name == sbom || belongs_to_record(wheel, member.name);
  });
  for (OutputMember& member : members) {
    if (const auto renamed = plan.renames.find(member.name); renamed != plan.renames.end()) {
      member.name = renamed->second;
    }
  }
  return members;
}

}  // namespace

std::string output_dist_info(const Wheel& wheel, const Plan& plan) {
  const auto renamed = plan.renames.find(wheel.dist_info() + "/WHEEL");
  return renamed == plan.renames.end() ? wheel.dist_info() : folder_of(renamed->second);
}

bool rewrites_sbom(const Wheel& wheel, const Plan& plan) {
  return !plan.sbom.empty() || (!plan.elf_edits.empty() && wheel.find(wheel.dist_info() + sbom_file) != nullptr);
}

bool belongs_to_record(const Wheel& wheel, const std::string& member) {
  if (!member.starts_with(wheel.dist_info())) return false;
  const std::string_view rest = std::string_view(member).substr(wheel.dist_info().size());
  return rest == "/RECORD" || rest == "/RECORD.jws" || rest == "/RECORD.p7s";
}

std::vector<OutputMember> lay_out_members(const Wheel& wheel, const Plan& plan) {
  const DosTime latest = std::ranges::max(wheel.entries(), {}, &ZipEntry::time).time;
  const std::string dist_info = output_dist_info(wheel, plan);
  const auto in_dist_info = [&](const OutputMember& member) { return member.name.starts_with(dist_info + "/"); };

  std::vector<OutputMember> members = carried_members(wheel, plan);
  std::vector<OutputMember> added;
  for (const Addition& addition : plan.additions) {
    OutputMember member{.name = addition.member, .mode = addition.mode, .time = latest, .edit = addition.edit};
    if (!addition.source.empty()) member.source = &addition.source;
    if (!addition.copy_of.empty()) member.entry = &planned_entry(wheel, addition.copy_of);
    if (member.source == nullptr && member.entry == nullptr) member.text = &addition.text;
    (in_dist_info(member) ? members : added).push_back(member);
  }
  members.insert(std::ranges::find_if_not(members.rbegin(), members.rend(), in_dist_info).base(), added.begin(),
                 added.end());
  if (rewrites_sbom(wheel, plan)) members.push_back({.name = dist_info + sbom_file, .time = latest});
  const ZipEntry* record = wheel.find(wheel.record_name());
  members.push_back({dist_info + "/RECORD", record != nullptr ? record->mode : 0644, latest});

  // libzip stores a time as seconds, so one that is no date, such as all zeros, would not come back as it was.
  const std::optional<DosTime> fixed_time = source_date();
  for (OutputMember& member : members) member.time = fixed_time.value_or(valid_dos_time(member.time));
  return members;
}

}  // namespace truewheel
