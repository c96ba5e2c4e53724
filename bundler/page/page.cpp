// assets/page.html is the frame. Everything but the treemap and the graph is written here, so it reads with scripts
// off. Those two are drawn from JSON by the scripts, which set only text. The page's policy allows them and the style
// sheet by their hashes, and nothing else.
#include "bundler/page/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/bytes/digest.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/page/findings_section.h"
#include "bundler/page/gpu_section.h"
#include "bundler/page/library_graph.h"
#include "bundler/page/markup.h"
#include "bundler/page/size_section.h"
#include "bundler/page/size_tree.h"
#include "bundler/size/breakdown.h"
#include "formats/python/metadata.h"

namespace truewheel {
namespace {

/// A file of assets/, by its stem.
std::string page_asset(std::string_view stem) {
  const std::map<std::string_view, std::string_view> assets{
#include "embedded/page_assets.inc"
  };
  return std::string(assets.at(stem));
}

std::string policy_hash(std::string_view text) {
  return "sha256-" + replace_all(replace_all(to_base64_url(sha256(text)), "-", "+"), "_", "/") + "=";
}

std::string tag_list_html(const WheelName& name) {
  std::string html;
  for (const std::string& tag : name.tags()) html += "<li>" + name_html(tag) + "</li>";
  return html;
}

std::string key_figures_html(const WheelContents& wheel) {
  const auto is_elf = [](const Member& member) { return member.elf != nullptr; };
  const auto figure = [](std::string_view name, const auto& value) {
    return fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
  };
  return figure("Download", human_size(wheel.archive.size)) + figure("Unpacked", human_size(bytes_of(wheel).unpacked)) +
         figure("Members", wheel.members.size()) + figure("ELF files", std::ranges::count_if(wheel.members, is_elf));
}

/// A library that a repair would bundle is named without its folder on this machine.
std::string without_machine_folders(std::string text, const Resolution* resolution) {
  if (resolution == nullptr) return text;
  for (const Binary* binary : resolution->binaries) {
    if (!binary->is_member())
      text = replace_all(text, "`" + binary->source + "`", "`" + base_name(binary->source) + "`");
  }
  return text;
}

std::string needs_list_html(const PageFacts& facts) {
  const auto entry = [&](std::string_view subject, const std::string& text) {
    return fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", name_html(subject),
                       prose_html(without_machine_folders(text, facts.resolution)));
  };
  std::string html;
  for (const MachineNeed& need : facts.needs) html += entry(need.subject, need.text);
  const std::string file_name = facts.wheel.name.file_name();
  const bool names_the_file = facts.tag_text.starts_with(file_name);
  return html + entry("Tag", names_the_file ? "The wheel" + facts.tag_text.substr(file_name.size()) : facts.tag_text);
}

}  // namespace

std::string wheel_page(const PageFacts& facts) {
  const WheelContents& wheel = facts.wheel;
  const LibraryGraph graph = facts.resolution != nullptr ? library_graph(*facts.resolution) : LibraryGraph();
  const std::string style = page_asset("style");
  std::string script = "'use strict';\n";
  for (const std::string_view stem : {"common", "treemap", "graph_layout", "graph"}) script += page_asset(stem);
  return filled_frame(page_asset("page"),
                      {{"name", name_html(wheel.name.distribution)},
                       {"version", name_html(wheel.name.version)},
                       {"file", name_html(wheel.name.file_name())},
                       {"summary", name_html(Metadata(wheel.metadata).value("Summary").value_or(""))},
                       {"tags", tag_list_html(wheel.name)},
                       {"figures", key_figures_html(wheel)},
                       {"verdict", verdict_html(facts.findings)},
                       {"needs", needs_list_html(facts)},
                       {"gpu", gpu_section_html(wheel)},
                       {"size-by-kind", size_by_kind_html(wheel)},
                       {"largest-members", largest_members_html(wheel)},
                       {"suppliers", suppliers_html(graph)},
                       {"findings", findings_section_html(facts.findings)},
                       {"size-data", script_data(size_tree(wheel))},
                       {"graph-data", script_data(library_graph_data(graph))},
                       {"truewheel", TRUEWHEEL_VERSION},
                       {"style", style},
                       {"style-hash", policy_hash(style)},
                       {"script", script},
                       {"script-hash", policy_hash(script)}});
}

}  // namespace truewheel
