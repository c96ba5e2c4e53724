#include "repair/compare/diff_report.h"

#include "base/json/json.h"
#include "base/system/input_watch.h"
#include "base/system/parallel.h"
#include "base/text/text.h"
#include "repair/compare/difference.h"
#include "repair/compare/field_changes.h"

namespace truewheel {
namespace {

struct Difference {
  std::string old_name;
  std::string new_name;
  Comparison members;
  std::vector<std::vector<FieldChange>> fields;  // For each of `members.changed`.

  bool empty() const { return old_name == new_name && is_same(members); }
};

std::string field_lines(const FieldChange& change) {
  std::string text;
  for (const std::string& value : change.before) {
    if (!contains(change.after, value)) text += fmt::format("    - {}: {}\n", change.field, value);
  }
  for (const std::string& value : change.after) {
    if (!contains(change.before, value)) text += fmt::format("    + {}: {}\n", change.field, value);
  }
  return text.empty() ? fmt::format("    {}: the same values, reordered or repeated\n", change.field) : text;
}

std::string difference_text(const Difference& difference) {
  std::string text;
  if (difference.old_name != difference.new_name) {
    text += fmt::format("name     {} -> {}\n", difference.old_name, difference.new_name);
  }
  const Comparison& members = difference.members;
  for (const ZipEntry* entry : members.removed) {
    text += fmt::format("removed  {} ({} bytes)\n", entry->name, entry->size);
  }
  for (const ZipEntry* entry : members.added) text += fmt::format("added    {} ({} bytes)\n", entry->name, entry->size);
  for (size_t i = 0; i < members.changed.size(); ++i) {
    const MemberPair& pair = members.changed[i];
    std::vector<std::string> how;
    if (pair.content_differs()) how.push_back(fmt::format("{} -> {} bytes", pair.before->size, pair.after->size));
    if (pair.mode_differs()) how.push_back(fmt::format("mode {:o} -> {:o}", pair.before->mode, pair.after->mode));
    text += fmt::format("changed  {} ({})\n", pair.after->name, join(how, ", "));
    for (const FieldChange& change : difference.fields[i]) text += field_lines(change);
  }
  return printable(text) + (members.reordered ? "the members are in another order\n" : "");
}

Json entry_json(const ZipEntry& entry) {
  return {{"name", entry.name},
          {"size", entry.size},
          {"crc", fmt::format("{:08x}", entry.crc)},
          {"mode", fmt::format("{:o}", entry.mode)}};
}

std::string difference_json(const Difference& difference) {
  const Comparison& members = difference.members;
  Json json{{"old", difference.old_name},    {"new", difference.new_name}, {"same", difference.empty()},
            {"added", Json::array()},        {"removed", Json::array()},   {"changed", Json::array()},
            {"reordered", members.reordered}};
  for (const ZipEntry* entry : members.added) json["added"].push_back(entry_json(*entry));
  for (const ZipEntry* entry : members.removed) json["removed"].push_back(entry_json(*entry));
  for (size_t i = 0; i < members.changed.size(); ++i) {
    Json fields = Json::object();
    for (const FieldChange& change : difference.fields[i]) {
      fields[change.field] = {{"old", change.before}, {"new", change.after}};
    }
    const MemberPair& pair = members.changed[i];
    json["changed"].push_back(
        {{"old", entry_json(*pair.before)}, {"new", entry_json(*pair.after)}, {"fields", fields}});
  }
  return json_text(json);
}

}  // namespace

DiffReport diff_wheels(const std::string& old_path, const std::string& new_path, OutputFormat format) {
  const Wheel old_wheel = Wheel::open(old_path);
  const Wheel new_wheel = Wheel::open(new_path);
  Difference difference{old_wheel.name().file_name(), new_wheel.name().file_name(),
                        compare_wheels(old_wheel, new_wheel)};
  difference.fields.resize(difference.members.changed.size());
  parallel_for(difference.fields.size(), [&](size_t i) {
    const MemberPair& pair = difference.members.changed[i];
    if (pair.content_differs()) difference.fields[i] = changed_fields(old_wheel, *pair.before, new_wheel, *pair.after);
  });
  for (const std::string& path : {old_path, new_path}) require_unchanged(path);
  return {difference.empty(), format == OutputFormat::json ? difference_json(difference) : difference_text(difference)};
}

}  // namespace truewheel
