#include "bundler/abi/release_table.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/text/text.h"

namespace truewheel {
namespace {

struct ReleaseTable {
  std::map<std::string, MinorRelease, std::less<>> since;
  MinorRelease newest;
};

ReleaseTable read_release_table(std::string_view name) {
  const std::map<std::string_view, std::string_view> texts{
#include "embedded/abi_tables.inc"
  };
  ReleaseTable table;
  for (const std::string_view line : split_lines(texts.at(name))) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string> words = split(line, ' ');
    const std::vector<std::string> numbers = split(words[0], '.');
    const MinorRelease release{std::stoi(numbers.at(0)), std::stoi(numbers.at(1))};
    for (const std::string& symbol : std::span(words).subspan(1)) table.since.emplace(symbol, release);
    table.newest = std::max(table.newest, release);
  }
  return table;
}

const ReleaseTable& release_table(StableAbi abi) {
  static const ReleaseTable cpython = read_release_table("cpython");
  static const ReleaseTable torch = read_release_table("torch");
  return abi == StableAbi::cpython ? cpython : torch;
}

}  // namespace

std::optional<MinorRelease> stable_since(StableAbi abi, std::string_view symbol) {
  const ReleaseTable& table = release_table(abi);
  const auto found = table.since.find(symbol);
  return found == table.since.end() ? std::nullopt : std::optional(found->second);
}

MinorRelease newest_known(StableAbi abi) {
  return release_table(abi).newest;
}

}  // namespace truewheel
