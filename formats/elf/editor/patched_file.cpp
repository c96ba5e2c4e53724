#include "formats/elf/editor/patched_file.h"

#include <algorithm>

namespace truewheel {

void ElfPatch::read_into(const ByteSource& original, uint64_t offset, char* buffer, size_t count) const {
  if (!fits(offset, count, size)) fail("the edited file is cut short");
  const uint64_t end = offset + count;
  const uint64_t original_end = std::clamp(original.size(), offset, end);
  if (original_end > offset) original.read_into(offset, buffer, original_end - offset);
  std::fill(buffer + (original_end - offset), buffer + count, '\0');

  for (const Overwrite& overwrite : overwrites) {
    const uint64_t from = std::max(offset, overwrite.offset);
    const uint64_t to = std::min(end, overwrite.range().end);
    if (from >= to) continue;
    char* const target = buffer + (from - offset);
    const uint64_t skipped = std::min<uint64_t>(from - overwrite.offset, overwrite.bytes.size());
    std::fill(target + overwrite.bytes.copy(target, to - from, skipped), target + (to - from), '\0');
  }
}

std::vector<Range> PatchedFile::changes() const {
  const uint64_t original_size = original_->size();
  std::vector<Range> ranges{{std::min(original_size, size()), std::max(original_size, size())}};
  for (const Overwrite& overwrite : patch_.overwrites) ranges.push_back(overwrite.range());
  std::erase_if(ranges, [](const Range& range) { return range.size() == 0; });
  std::ranges::sort(ranges, {}, &Range::begin);

  std::vector<Range> joined;
  for (const Range& range : ranges) {
    if (joined.empty() || joined.back().end < range.begin) joined.push_back(range);
    joined.back().end = std::max(joined.back().end, range.end);
  }
  return joined;
}

}  // namespace truewheel
