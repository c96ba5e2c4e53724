#include "sdk/text_order/text_order.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "base/errors/error.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

// `.text.unlikely.f` is left out: it holds the cold part that was split from a hot `f`.
constexpr std::string_view section_prefixes[] = {".text.", ".text.hot.", ".text.startup.", ".text.exit."};

/// A profile names a constructor or destructor by either of two symbols (`C1` or `C2`), but where they share their
/// code the section has the second name.
std::optional<std::string> base_object_variant(const std::string& name) {
  if (!name.starts_with("_ZN")) return std::nullopt;
  for (const std::string_view mark : {"C1E", "C1I", "C1B", "D1E"}) {
    const size_t at = name.find(mark);
    if (at != std::string::npos) return name.substr(0, at + 1) + "2" + name.substr(at + 2);
  }
  return std::nullopt;
}

/// The names that the function's section may be called after.
std::vector<std::string_view> section_stems(const ListedFunction& function) {
  if (function.twin.empty()) return {function.name};
  return {function.name, function.twin};
}

struct Extent {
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
  if (word.starts_with("0x")) word.remove_prefix(2);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, 16);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

/// Where each `.text.*` input section went; for a name that several objects have, the first place.
///   bfd and gold:  " .text.f  0x<address>  0x<size> file.o", broken after a long name. Discarded ones are at 0.
///   lld:           "<address> <load address> <size> <alignment> file.o:(.text.f)"
std::unordered_map<std::string_view, Extent> read_link_map(std::string_view map) {
  std::unordered_map<std::string_view, Extent> sections;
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
    Extent& extent = sections.try_emplace(name, Extent{*start, size}).first->second;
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

bool is_listable_symbol(std::string_view name) {
  return std::ranges::all_of(name, [](char c) {
    const bool alphanumeric = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    return alphanumeric || c == '_' || c == '.' || c == '$' || static_cast<unsigned char>(c) >= 0x80;
  });
}

std::optional<double> parse_decimal(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789.") != std::string_view::npos) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

double parse_share(std::string_view text, std::string_view flag) {
  std::string_view number = trim(text);
  const bool has_sign = number.ends_with('%');
  if (has_sign) number = trim(number.substr(0, number.size() - 1));
  const std::optional<double> value = parse_decimal(number);
  if (!value || *value > 100) refuse("`{}` takes a share from 0 to 100%, such as `90%` or `0.9`, not `{}`", flag, text);
  return !has_sign && *value <= 1 ? *value : *value / 100;
}

std::vector<ListedFunction> parse_function_list(std::string_view text) {
  std::vector<ListedFunction> functions;
  std::unordered_set<std::string_view> seen;
  size_t line_number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++line_number;
    const std::string_view name = trim(line.substr(0, line.find('#')));
    if (!is_listable_symbol(name)) {
      fail("line {}: `{}` is not a symbol. List one to a line, mangled, as `nm` prints it", line_number,
           name.substr(0, 200));
    }
    if (name.empty() || !seen.insert(name).second) continue;
    if (functions.size() == max_listed_functions) fail("more than {} functions are listed", max_listed_functions);
    functions.push_back({std::string(name)});
  }
  if (functions.empty()) fail("no functions are listed");
  for (ListedFunction& function : functions) {
    function.twin = base_object_variant(function.name).value_or("");
    if (!function.twin.empty() && !seen.insert(function.twin).second) function.twin.clear();
  }
  return functions;
}

void stream_ordering_file(const std::vector<ListedFunction>& functions, Linker linker, const ByteSink& sink) {
  constexpr size_t piece_size = 256 * 1024;
  std::string text = linker == Linker::bfd ? "SECTIONS {\n  .text.prioritized : {\n" : "";
  for (const ListedFunction& function : functions) {
    for (const std::string_view stem : section_stems(function)) {
      if (linker == Linker::lld) {
        text.append(stem) += '\n';
        continue;
      }
      // One statement with many patterns would keep the order of the object files. A statement for each gives the
      // order of the list.
      for (const std::string_view prefix : section_prefixes) {
        text += linker == Linker::bfd ? fmt::format("    *(\"{}{}\")\n", prefix, stem)
                                      : fmt::format("{}{}\n", prefix, stem);
      }
    }
    if (text.size() < piece_size) continue;
    sink(text);
    text.clear();
  }
  // INSERT adds to the default script, which stays right for the kind of output and for the architecture.
  if (linker == Linker::bfd) text += "  }\n}\nINSERT BEFORE .text;\n";
  sink(text);
}

Placement measure_placement(const std::vector<ListedFunction>& functions, std::string_view link_map) {
  const std::unordered_map<std::string_view, Extent> sections = read_link_map(link_map);
  Placement placement{.start = UINT64_MAX};
  std::vector<uint64_t> rising;  // rising[n] is the lowest address that ends a rising run of n + 1 functions.
  std::unordered_set<uint64_t> starts;
  for (const ListedFunction& function : functions) {
    std::optional<Extent> extent;
    for (const std::string_view stem : section_stems(function)) {
      for (const std::string_view prefix : section_prefixes) {
        const auto found = sections.find(std::string(prefix).append(stem));
        if (!extent && found != sections.end()) extent = found->second;
      }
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
