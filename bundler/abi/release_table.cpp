#include "bundler/abi/release_table.h"

#include <algorithm>
#include <limits>
#include <map>
#include <vector>

#include "base/text/text.h"
#include "bundler/policy/name_index.h"

namespace truewheel {
namespace {

struct ReleaseTable {
  std::vector<ReleaseRange> ranges;  // One for each line.
  NameIndex names;
  ReleaseRange whole{{std::numeric_limits<int>::max()}, {}};

  std::optional<ReleaseRange> find(std::string_view symbol) const {
    const std::vector<uint32_t> lines = names.numbers_of(symbol);
    return lines.empty() ? std::nullopt : std::optional(ranges[lines.back()]);
  }
};

MinorRelease parse_minor_release(std::string_view text) {
  const auto next_number = [&] { return static_cast<int>(parse_unsigned(take_until(text, '.')).value()); };
  return {next_number(), next_number()};
}

/// Each line is a release, as `3.12`, or a range, as `3.8-3.11`, and then names.
ReleaseTable read_release_table(std::string_view name) {
  const std::map<std::string_view, std::string_view> texts{
#include "embedded/abi_tables.inc"
  };
  ReleaseTable table;
  std::vector<NameIndex::Entry> entries;
  for (std::string_view line : split_lines(texts.at(name))) {
    if (line.starts_with('#')) continue;
    std::string_view ends = take_until(line, ' ');
    const MinorRelease first = parse_minor_release(take_until(ends, '-'));
    const ReleaseRange range{first, ends.empty() ? first : parse_minor_release(ends)};
    while (!line.empty()) entries.push_back({take_until(line, ' '), static_cast<uint32_t>(table.ranges.size())});
    table.ranges.push_back(range);
    table.whole = {std::min(table.whole.first, range.first), std::max(table.whole.last, range.last)};
  }
  table.names = NameIndex(std::move(entries));
  return table;
}

const ReleaseTable& cpython_export_table() {
  static const ReleaseTable table = read_release_table("cpython-exports");
  return table;
}

const ReleaseTable& release_table(StableAbi abi) {
  static const ReleaseTable cpython = read_release_table("cpython");
  static const ReleaseTable torch = read_release_table("torch");
  return abi == StableAbi::cpython ? cpython : torch;
}

}  // namespace

std::optional<MinorRelease> stable_since(StableAbi abi, std::string_view symbol) {
  const std::optional<ReleaseRange> range = release_table(abi).find(symbol);
  return range ? std::optional(range->first) : std::nullopt;
}

MinorRelease newest_known(StableAbi abi) {
  return release_table(abi).whole.last;
}

std::optional<ReleaseRange> releases_exporting(std::string_view symbol) {
  return cpython_export_table().find(symbol);
}

bool is_standard_module(std::string_view name) {
  static const ReleaseTable table = read_release_table("cpython-modules");
  return table.find(name).has_value();
}

ReleaseRange releases_with_known_exports() {
  return cpython_export_table().whole;
}

}  // namespace truewheel
