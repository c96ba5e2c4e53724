#include "bundler/report/size_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/text.h"
#include "bundler/size/breakdown.h"
#include "bundler/size/member_rows.h"

namespace truewheel {
namespace {

std::string size_heading(std::string_view subject) {
  return fmt::format("\n{:>9} {:>6}  {:>9} {:>6}  {}\n", "Download", "", "Unpacked", "", subject);
}

/// The label comes last, so that no name can upset the columns.
std::string size_row(const Bytes& bytes, const Bytes& whole, std::string_view label) {
  return fmt::format("{:>9} {:>5.1f}%  {:>9} {:>5.1f}%  {}\n", human_size(bytes.download),
                     percent_of(bytes.download, whole.download), human_size(bytes.unpacked),
                     percent_of(bytes.unpacked, whole.unpacked), on_one_line(label));
}

std::string gpu_target_size_rows(const std::vector<KindBytes>& kinds, const Bytes& whole) {
  constexpr size_t most_targets = 40;
  std::string text;
  size_t count = 0;
  Bytes rest;
  for (const KindBytes& each : kinds) {
    if (each.kind != SizeKind::gpu) continue;
    if (++count <= most_targets) {
      text += size_row(each.bytes, whole, "  " + each.target);
    } else {
      rest += each.bytes;
    }
  }
  if (count <= most_targets) return text;
  return text + size_row(rest, whole, "  " + counted(count - most_targets, "more target", "more targets"));
}

std::string kind_size_table(const WheelContents& wheel, const Bytes& whole) {
  const std::vector<KindBytes> kinds = kinds_of(wheel);
  std::string text = size_heading("Kind");
  for (const KindBytes& sum : with_targets_summed(kinds)) {
    text += size_row(sum.bytes, whole, kind_label(sum.kind));
    if (sum.kind == SizeKind::gpu) text += gpu_target_size_rows(kinds, whole);
  }
  return text;
}

/// " (GPU code 80%, code 15%)", by their shares of the member's download.
std::string main_parts_text(const Member& member) {
  constexpr size_t most_parts = 3;
  constexpr double least_percent = 5;
  if (member.parts.empty()) return "";
  std::vector<std::string> parts;
  for (const KindBytes& part : with_targets_summed(kinds_of(member))) {
    const double percent = percent_of(part.bytes.download, member.packed_size);
    if (percent < least_percent || parts.size() == most_parts) break;
    const bool has_short_name = part.kind == SizeKind::data || part.kind == SizeKind::debug;
    parts.push_back(fmt::format("{} {:.0f}%", has_short_name ? kind_key(part.kind) : kind_label(part.kind), percent));
  }
  return " (" + join(parts, ", ") + ")";
}

std::string member_row_label(const MemberRow& row, const std::vector<MemberRow>& rows) {
  if (row.member != nullptr) return row.member->name + main_parts_text(*row.member);
  const std::string prefix = row.folder.empty() ? "" : row.folder + "/";
  const bool is_the_rest = std::ranges::any_of(rows, [&](const MemberRow& other) {
    return &other != &row && (other.member != nullptr ? other.member->name : other.folder).starts_with(prefix);
  });
  const std::string files = fmt::format("{} {}files", row.count, is_the_rest ? "other " : "");
  return prefix.empty() ? files : fmt::format("{} ({})", prefix, files);
}

std::string member_size_table(const WheelContents& wheel, const Bytes& whole) {
  const std::vector<MemberRow> rows = member_rows(wheel);
  std::string text = size_heading("Member");
  uint64_t overhead = whole.download;
  for (const MemberRow& row : rows) {
    text += size_row(row.bytes, whole, member_row_label(row, rows));
    overhead -= std::min(overhead, row.bytes.download);
  }
  return text + size_row({.download = overhead}, whole, kind_label(SizeKind::archive));
}

Json size_kinds_json(const std::vector<KindBytes>& kinds) {
  Json list = Json::array();
  for (const KindBytes& each : kinds) {
    list.push_back({{"kind", kind_key(each.kind)},
                    {"target", each.kind == SizeKind::gpu ? Json(each.target) : Json()},
                    {"download", each.bytes.download},
                    {"unpacked", each.bytes.unpacked}});
  }
  return list;
}

}  // namespace

std::string size_text(const WheelContents& wheel) {
  const Bytes whole = bytes_of(wheel);
  return fmt::format("{} is a download of {} ({} bytes), and unpacks to {} in {}.\n",
                     on_one_line(wheel.name.file_name()), human_size(whole.download), whole.download,
                     human_size(whole.unpacked), counted(wheel.members.size(), "file", "files")) +
         kind_size_table(wheel, whole) + member_size_table(wheel, whole);
}

Json size_json(const WheelContents& wheel) {
  Json members = Json::array();
  for (const Member* member : largest_members(wheel)) {
    members.push_back({{"member", member->name},
                       {"download", member->packed_size},
                       {"unpacked", member->size},
                       {"parts", size_kinds_json(kinds_of(*member))}});
  }
  const Bytes whole = bytes_of(wheel);
  return {{"download", whole.download},
          {"unpacked", whole.unpacked},
          {"kinds", size_kinds_json(kinds_of(wheel))},
          {"members", std::move(members)}};
}

}  // namespace truewheel
