#include "sdk/text_order/link_map.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "base/text/text.h"

namespace truewheel {
namespace {

struct SectionExtent {
  uint64_t start;
  uint64_t size;
};

std::string_view take_word(std::string_view& text) {
  const size_t start = std::min(text.find_first_not_of(" \n"), text.size());
  const size_t end = std::min(text.find_first_of(" \n", start), text.size());
  const std::string_view word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

std::optional<uint64_t> take_hex(std::string_view& text) {
  std::string_view word = take_word(text);
  take_prefix(word, "0x");
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, 16);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

/// Where each `.text.*` input section went; for a name that several objects have, the first place.
///   bfd and gold:  " .text.f  0x<address>  0x<size> file.o", broken after a long name. Discarded ones are at 0.
///   lld:           "<address> <load address> <size> <alignment> file.o:(.text.f)"
std::unordered_map<std::string_view, SectionExtent> read_link_map(std::string_view map) {
  std::unordered_map<std::string_view, SectionExtent> sections;
  while (!map.empty()) {
    const std::string_view line = map.substr(0, map.find('\n'));
    std::string_view fields = map;
    map.remove_prefix(std::min(line.size() + 1, map.size()));
    std::string_view name;
    std::optional<uint64_t> start;
    if (line.starts_with(" .text.")) {
      name = take_word(fields);
      start = take_hex(fields);
    } else if (const size_t open = line.rfind(":(.text."); open != std::string_view::npos && line.ends_with(')')) {
      name = line.substr(open + 2, line.size() - open - 3);
      start = take_hex(fields);
      take_word(fields);
    }
    if (start.value_or(0) == 0) continue;
    const uint64_t size = take_hex(fields).value_or(0);
    if (size == 0) continue;
    SectionExtent& extent = sections.try_emplace(name, SectionExtent{*start, size}).first->second;
    if (*start < extent.start) extent = {*start, size};
  }
  return sections;
}

/// An alias has no section of its own. Counts those of `absent` that the map has at one of `starts`, and removes them.
///   bfd and gold:  "  0x<address>  name"
///   lld:           "<address> <load address> <size> <alignment> name"
size_t take_aliases(std::vector<std::string>& absent, const std::unordered_set<uint64_t>& starts,
                    std::string_view map) {
  const std::unordered_set<std::string_view> names(absent.begin(), absent.end());
  std::unordered_set<std::string_view> aliases;
  while (!map.empty() && !names.empty()) {
    std::string_view line = trim(take_until(map, '\n'));
    const std::string_view name = line.substr(line.rfind(' ') + 1);
    if (names.contains(name) && starts.contains(take_hex(line).value_or(0))) aliases.insert(name);
  }
  return std::erase_if(absent, [&](const std::string& name) { return aliases.contains(name); });
}

}  // namespace

Placement measure_placement(const std::vector<ListedFunction>& functions, std::string_view link_map) {
  const std::unordered_map<std::string_view, SectionExtent> sections = read_link_map(link_map);
  Placement placement{.start = UINT64_MAX};
  std::vector<uint64_t> rising;  // rising[n] is the lowest address that ends a rising run of n + 1 functions.
  std::unordered_set<uint64_t> starts;
  for (const ListedFunction& function : functions) {
    std::optional<SectionExtent> extent;
    for (const std::string& name : possible_sections(function)) {
      const auto found = sections.find(name);
      if (!extent && found != sections.end()) extent = found->second;
    }
    if (!extent) {
      placement.absent.push_back(function.name);
      continue;
    }
    starts.insert(extent->start);
    placement.start = std::min(placement.start, extent->start);
    placement.end = std::max(placement.end, extent->start + extent->size);
    if (const auto slot = std::ranges::upper_bound(rising, extent->start); slot == rising.end()) {
      rising.push_back(extent->start);
    } else {
      *slot = extent->start;
    }
  }
  placement.placed = rising.size() + take_aliases(placement.absent, starts, link_map);
  placement.misplaced = functions.size() - placement.absent.size() - placement.placed;
  placement.start = std::min(placement.start, placement.end);
  return placement;
}

}  // namespace truewheel
