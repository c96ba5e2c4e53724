#include "repair/compare/field_changes.h"

#include <elf.h>

#include <map>

#include "base/text/text.h"
#include "formats/elf/elf_file.h"
#include "formats/python/metadata.h"
#include "formats/zip/member_reader.h"

namespace truewheel {
namespace {

using FieldValues = std::map<std::string, std::vector<std::string>>;

FieldValues elf_fields(const ElfFile& elf) {
  FieldValues fields{{"architecture", {architecture_label(elf.identity)}},
                     {"NEEDED", elf.needed},
                     {"VERDEF", elf.version_definitions}};
  for (const auto& [field, value] : {std::pair{"SONAME", &elf.soname}, std::pair{"RPATH", &elf.rpath},
                                     std::pair{"RUNPATH", &elf.runpath}, std::pair{"INTERP", &elf.interpreter}}) {
    if (*value) fields[field] = {**value};
  }
  for (const VersionNeed& need : elf.version_needs) fields["VERNEED"].push_back(need.library + " " + need.version);
  for (const auto& [field, tag] : {std::pair{"FLAGS", DT_FLAGS}, std::pair{"FLAGS_1", DT_FLAGS_1}}) {
    if (const auto flags = elf.dynamic_value(tag)) fields[field] = {fmt::format("{:#x}", *flags)};
  }
  return fields;
}

FieldValues metadata_fields(const std::string& text) {
  const Metadata metadata(text);
  FieldValues fields;
  for (const std::string_view line : split_lines(text)) {
    if (line.empty()) break;
    const std::string name(line.substr(0, line.find(':')));
    if (line.front() != ' ' && line.front() != '\t' && !fields.contains(name)) fields[name] = metadata.values(name);
  }
  return fields;
}

FieldValues fields_of(const Wheel& wheel, const ZipEntry& entry) {
  if (entry.name == wheel.dist_info() + "/METADATA" || entry.name == wheel.dist_info() + "/WHEEL") {
    return metadata_fields(wheel.read(entry.name));
  }
  try {
    const MemberReader member(*wheel.archive().file, entry);
    return read_elf_identity(member) ? elf_fields(read_elf(member)) : FieldValues{};
  } catch (const Error& error) {
    return {{"unreadable", {error.what()}}};  // A damaged member may be the very reason for comparing.
  }
}

}  // namespace

std::vector<FieldChange> changed_fields(const Wheel& old_wheel, const ZipEntry& old_entry, const Wheel& new_wheel,
                                        const ZipEntry& new_entry) {
  FieldValues before = fields_of(old_wheel, old_entry);
  FieldValues after = fields_of(new_wheel, new_entry);
  for (const auto& [field, values] : after) before.try_emplace(field);
  std::vector<FieldChange> changes;
  for (const auto& [field, values] : before) {
    if (values != after[field]) changes.push_back({field, values, after[field]});
  }
  return changes;
}

}  // namespace truewheel
