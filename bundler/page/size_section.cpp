#include "bundler/page/size_section.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "base/text/text.h"
#include "bundler/page/markup.h"
#include "bundler/size/breakdown.h"

namespace truewheel {
namespace {

struct BarRow {
  std::string heading;  // HTML.
  Bytes bytes;
  std::vector<KindBytes> kinds;
};

/// It is SVG because the page's policy allows no `style` attribute.
std::string bar_html(const BarRow& row, uint64_t longest) {
  std::string html;
  uint64_t before = 0;
  for (const KindBytes& part : row.kinds) {
    html += fmt::format(R"(<rect class="{}" x="{:.2f}%" width="{:.2f}%" height="100%"/>)", kind_key(part.kind),
                        percent_of(before, longest), percent_of(part.bytes.download, longest));
    before += part.bytes.download;
  }
  return R"(<svg aria-hidden="true">)" + html + "</svg>";
}

std::string bar_table_html(std::string_view subject, const std::vector<BarRow>& rows, uint64_t download) {
  uint64_t longest = 0;
  for (const BarRow& row : rows) longest = std::max(longest, row.bytes.download);
  std::string html = fmt::format(R"(<table class="sizes"><thead><tr><th>{}</th><td class="bar"></td>)"
                                 R"(<th class="number">Download</th><th class="number">Share</th>)"
                                 R"(<th class="number">Unpacked</th></tr></thead><tbody>)",
                                 subject);
  for (const BarRow& row : rows) {
    const double share = percent_of(row.bytes.download, download);
    html += fmt::format(R"(<tr><th scope="row">{}</th><td class="bar">{}</td>{}<td class="number">{}</td>{}</tr>)"
                        "\n",
                        row.heading, bar_html(row, longest), size_cell_html(row.bytes.download),
                        share < 0.05 ? "&lt;0.1%" : fmt::format("{:.1f}%", share), size_cell_html(row.bytes.unpacked));
  }
  return html + "</tbody></table>";
}

}  // namespace

std::string size_by_kind_html(const WheelContents& wheel) {
  std::vector<BarRow> rows;
  for (const KindBytes& part : with_targets_summed(kinds_of(wheel))) {
    rows.push_back({fmt::format(R"(<i class="swatch {}"></i>{})", kind_key(part.kind), kind_label(part.kind)),
                    part.bytes,
                    {part}});
  }
  return bar_table_html("Kind", rows, wheel.archive.size);
}

std::string largest_members_html(const WheelContents& wheel) {
  constexpr size_t most = 10;
  std::vector<BarRow> rows;
  for (const Member* member : largest_members(wheel)) {
    if (rows.size() == most) break;
    rows.push_back(
        {"<code>" + name_html(member->name) + "</code>", bytes_of(*member), with_targets_summed(kinds_of(*member))});
  }
  return bar_table_html("Largest members", rows, wheel.archive.size);
}

std::string size_by_target_html(const WheelContents& wheel) {
  std::set<std::string> loaded;  // What went into a device link stays in the file, and may have other targets.
  for (const Member& member : wheel.members) {
    if (!member.gpu) continue;
    for (const GpuTarget& target : member.gpu->targets()) loaded.insert(target.name());
  }
  std::vector<BarRow> rows;
  for (const KindBytes& part : kinds_of(wheel)) {
    if (part.kind != SizeKind::gpu) continue;
    const std::string_view remark = loaded.contains(part.target) ? "" : " <small>input of a device link</small>";
    rows.push_back({fmt::format("<code>{}</code>{}", name_html(part.target), remark), part.bytes, {part}});
  }
  return bar_table_html("Size by target", rows, wheel.archive.size);
}

}  // namespace truewheel
