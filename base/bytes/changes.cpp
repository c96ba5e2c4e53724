#include "base/bytes/changes.h"

namespace truewheel {

std::vector<Range> changed_ranges(const ByteSource& before, const ByteSource& after) {
  constexpr size_t grain = 4096;
  std::vector<Range> changes;
  const auto note = [&](uint64_t begin, uint64_t end) {
    if (changes.empty() || changes.back().end < begin) changes.push_back({begin, end});
    changes.back().end = end;
  };
  const uint64_t shared = std::min(before.size(), after.size());
  uint64_t position = 0;
  std::string old_piece;
  after.stream(0, after.size(), [&](std::string_view piece) {
    old_piece.resize(std::min<uint64_t>(piece.size(), shared - std::min(shared, position)));
    if (!old_piece.empty()) before.read_into(position, old_piece.data(), old_piece.size());
    for (size_t at = 0; at < old_piece.size(); at += grain) {
      const std::string_view old_page = std::string_view(old_piece).substr(at, grain);
      if (old_page != piece.substr(at, old_page.size())) note(position + at, position + at + old_page.size());
    }
    position += piece.size();
  });
  if (before.size() != after.size()) note(shared, std::max(before.size(), after.size()));
  return changes;
}

}  // namespace truewheel
