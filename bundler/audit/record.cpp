#include "bundler/audit/record.h"

#include <map>

#include "base/bytes/digest.h"
#include "formats/python/record.h"
#include "base/text/text.h"
#include "repair/apply/output_members.h"
#include "formats/zip/member_reader.h"

namespace truewheel {
namespace {

/// What is wrong with a row, or "".
std::string judge_row(const Wheel& wheel, const Member& member, const RecordRow& row) {
  if (!row.size.empty() && row.size != std::to_string(member.size)) {
    return fmt::format("has {} bytes, and RECORD says {}", member.size, row.size);
  }
  const std::vector<std::string> parts = split(row.hash, '=');
  if (parts.size() < 2) return "has no hash in RECORD";
  if (!contains(std::vector<std::string>{"sha256", "sha384", "sha512", "sha3_256", "sha3_384", "sha3_512"}, parts[0])) {
    return fmt::format("has a `{}` hash in RECORD; wheels need SHA-256 or better", parts[0]);
  }
  if (member.sha256.empty()) return "";
  std::string digest = member.sha256;
  if (parts[0] != "sha256") {
    Hasher hasher(replace_all(parts[0], "_", "-"));
    stream_member(wheel.archive(), *wheel.find(member.name), [&](std::string_view piece) { hasher.update(piece); });
    digest = hasher.finish();
  }
  return to_base64_url(digest) == parts[1] ? "" : "does not have the hash that RECORD gives";
}

}  // namespace

std::vector<RecordFault> record_faults(const Wheel& wheel, const WheelContents& contents) {
  std::map<std::string, RecordRow> rows;
  std::vector<RecordFault> faults;
  try {
    for (const RecordRow& row : parse_record(wheel.read(wheel.record_name()))) {
      const RecordRow& first = rows.emplace(row.path, row).first->second;
      if (first.hash == row.hash && first.size == row.size) continue;
      faults.push_back({row.path, fmt::format("`{}` has two rows in RECORD that differ", row.path)});
    }
  } catch (const Error& error) {
    return {{wheel.record_name(), error.what()}};
  }
  for (const Member& member : contents.members) {
    const auto row = rows.extract(member.name);
    if (belongs_to_record(wheel, member.name)) continue;
    const std::string fault = row ? judge_row(wheel, member, row.mapped()) : "is not in RECORD";
    if (!fault.empty()) faults.push_back({member.name, fmt::format("`{}` {}", member.name, fault)});
  }
  for (const auto& [path, row] : rows) {
    if (!path.ends_with('/')) faults.push_back({path, fmt::format("`{}` is in RECORD but not in the wheel", path)});
  }
  return faults;
}

}  // namespace truewheel
