#include "formats/elf/verifier/comparison.h"

#include "base/text/text.h"

namespace truewheel::verifier {
namespace {

constexpr uint64_t piece_size = 256 * 1024;

}  // namespace

Comparison::Comparison(ElfImage old_image, ElfImage new_image, const ElfEdit& planned,
                       const std::vector<Range>& changed)
    : before(old_image), after(new_image), edit(planned) {
  for (const Range& range : changed) changes.add(range);
}

void Comparison::expect(bool holds, const std::string& defect) {
  if (!holds) add_unique(defects, defect);
}

std::optional<Place> Comparison::place_of(uint64_t old_address, uint64_t new_address, uint64_t size) const {
  const std::optional<uint64_t> was = offset_of(before.elf, old_address, size);
  const std::optional<uint64_t> is = offset_of(after.elf, new_address, size);
  if (!was || !is) return std::nullopt;
  return Place{*was, *is, size};
}

bool Comparison::same_bytes(Place place, const Excuse& excuse, uint64_t record_size) const {
  if (place.size == 0) return true;
  if (!fits(place.old_offset, place.size, before.elf.size) || !fits(place.new_offset, place.size, after.elf.size)) {
    return false;
  }
  const Range whole = range_at(place.old_offset, place.size);
  const uint64_t step = piece_size - piece_size % record_size;
  for (const Range& part : place.old_offset == place.new_offset ? changes.inside(whole) : std::vector{whole}) {
    const uint64_t end = std::min(round_up(part.end - whole.begin, record_size), place.size);
    for (uint64_t at = (part.begin - whole.begin) / record_size * record_size; at < end; at += step) {
      const std::string was = before.bytes.read(place.old_offset + at, std::min(step, end - at));
      const std::string is = after.bytes.read(place.new_offset + at, was.size());
      if (was != is && !(excuse && excuse(at, was, is))) return false;
    }
  }
  return true;
}

bool holds_only(const ByteSource& bytes, Range offsets, std::string_view allowed) {
  for (uint64_t at = offsets.begin; at < offsets.end; at += piece_size) {
    if (bytes.read(at, std::min(piece_size, offsets.end - at)).find_first_not_of(allowed) != std::string::npos) {
      return false;
    }
  }
  return true;
}

std::string with_planned_text(const ElfEdit& edit, const Section& section, uint64_t at, std::string_view bytes) {
  std::string planned(bytes);
  for (const DataEdit& data : edit.replace_data) {
    for (size_t i = 0; i < data.to.size() && data.section == section.name; ++i) {
      if (data.offset + i - at < planned.size()) planned[data.offset + i - at] = data.to[i];
    }
  }
  return planned;
}

}  // namespace truewheel::verifier
