#include "bundler/abi/release_table.h"

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <unordered_map>

#include "base/text/text.h"

namespace truewheel {
namespace {

struct ReleaseTable {
  std::unordered_map<std::string, ReleaseRange> ranges;
  ReleaseRange whole{{std::numeric_limits<int>::max()}, {}};

  std::optional<ReleaseRange> find(std::string_view symbol) const {
    const auto found = ranges.find(std::string(symbol));
    return found == ranges.end() ? std::nullopt : std::optional(found->second);
  }
};

MinorRelease parse_minor_release(const std::string& text) {
  const std::vector<std::string> numbers = split(text, '.');
  return {std::stoi(numbers.at(0)), std::stoi(numbers.at(1))};
}

/// Each line is a release, as `3.12`, or a range, as `3.8-3.11`, and then names.
ReleaseTable read_release_table(std::string_view name) {
  const std::map<std::string_view, std::string_view> texts{
#include "embedded/abi_tables.inc"
  };
  ReleaseTable table;
  for (const std::string_view line : split_lines(texts.at(name))) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string> words = split(line, ' ');
    const std::vector<std::string> ends = split(words[0], '-');
    const ReleaseRange range{parse_minor_release(ends.front()), parse_minor_release(ends.back())};
    for (const std::string& symbol : std::span(words).subspan(1)) table.ranges.emplace(symbol, range);
    table.whole = {std::min(table.whole.first, range.first), std::max(table.whole.last, range.last)};
  }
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
