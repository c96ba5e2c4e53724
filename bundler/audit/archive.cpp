#include "bundler/audit/archive.h"

#include <map>

#include "base/bytes/digest.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/record.h"

namespace truewheel {
namespace {

/// What is wrong with a row, or "".
std::string row_mismatch(const MemberAccess& access, const Member& member, const RecordRow& row) {
  if (!row.size.empty() && row.size != std::to_string(member.size)) {
    return fmt::format("has {} bytes, and RECORD says {}", member.size, row.size);
  }
  const std::vector<std::string> parts = split(row.hash, '=');
  if (parts.size() < 2) return "has no hash in RECORD";
  constexpr std::string_view strong_hashes[] = {"sha256", "sha384", "sha512", "sha3_256", "sha3_384", "sha3_512"};
  if (!contains(strong_hashes, parts[0])) {
    return fmt::format("has a `{}` hash in RECORD; wheels need SHA-256 or better", parts[0]);
  }
  if (member.sha256.empty()) return "";
  const std::string digest =
      parts[0] == "sha256" ? member.sha256 : access.digest(member.name, replace_all(parts[0], "_", "-"));
  return to_base64_url(digest) == parts[1] ? "" : "does not have the hash that RECORD gives";
}

}  // namespace

void audit_archive(const WheelContents& wheel, Findings& findings) {
  for (const std::string& defect : wheel.archive.defects) findings.add(FindingCode::zip_structure, "", defect);
  for (const Member& member : wheel.members) {
    if (member.is_link)
      findings.add(FindingCode::member_symlink, member.name, fmt::format("`{}` is a symlink", member.name));
  }
  for (const DamagedMember& damaged : wheel.archive.damaged) {
    if (damaged.in_elf) continue;
    findings.add(FindingCode::member_damaged, damaged.member, fmt::format("`{}`: {}", damaged.member, damaged.cause));
  }
}

void audit_record(const WheelContents& wheel, const MemberAccess& access, Findings& findings) {
  const auto report = [&](const std::string& member, const std::string& mismatch) {
    findings.add(FindingCode::record_mismatch, member, fmt::format("`{}` {}", member, mismatch));
  };
  const std::string record = wheel.dist_info + "/RECORD";
  std::map<std::string, RecordRow> rows;
  try {
    const std::string text = access.text(record);
    require_readable_record(text);
    for (const RecordRow& row : parse_record(text)) {
      // Members have their names in normal form.
      const RecordRow& first = rows.emplace(normal_path(row.path), row).first->second;
      if (first.hash != row.hash || first.size != row.size) report(row.path, "has two rows in RECORD that differ");
    }
  } catch (const Error& error) {
    findings.add(FindingCode::record_mismatch, record, error.what());
    return;
  }
  for (const Member& member : wheel.members) {
    const auto row = rows.extract(member.name);
    if (belongs_to_record(wheel.dist_info, member.name)) continue;
    const std::string mismatch = row ? row_mismatch(access, member, row.mapped()) : "is not in RECORD";
    if (!mismatch.empty()) report(member.name, mismatch);
  }
  for (const auto& [path, row] : rows) {
    if (!row.path.ends_with('/')) report(row.path, "is in RECORD but not in the wheel");
  }
}

}  // namespace truewheel
