// What the loaded segments put in memory. Each of their bytes is one of three things:
//
//   a loader table   It may move, and is compared through whatever points at it.
//   code or data     It keeps its address and its value. Without section headers, all but the tables counts as this.
//   a gap            No section describes it. A table may take its place, or one filler that of another.
//
// None gains a right, and none loses one. The exception is a last segment of nothing but tables, which an earlier edit
// added: an editor may make it anew, and make it writable for the dynamic table. strip also drops gaps and empty
// segments, and shortens a segment to its last section.
#include <elf.h>

#include "base/text/text.h"
#include "formats/elf/layout.h"
#include "formats/elf/verifier/comparison.h"

namespace truewheel::verifier {
namespace {

/// Linkers pad with the first. patchelf writes the letters over what it has moved.
constexpr std::string_view fillers{"\0XZ", 3};

Range memory_of(const Segment& load) {
  return range_at(load.address, load.memory_size);
}

Range offsets_in(const Segment& load, Range addresses) {
  return range_at(load.offset + (addresses.begin - load.address), addresses.size());
}

std::vector<Segment> loads_of(const ElfFile& elf) {
  std::vector<Segment> loads = elf.segments;
  std::erase_if(loads, [](const Segment& segment) { return segment.type != PT_LOAD || segment.memory_size == 0; });
  return loads;
}

const Segment* load_around(const ElfFile& elf, Range addresses) {
  const auto found = std::ranges::find_if(elf.segments, [&](const Segment& load) {
    return load.type == PT_LOAD && fits(addresses.begin - load.address, addresses.size(), load.memory_size);
  });
  return found == elf.segments.end() ? nullptr : &*found;
}

RangeSet code_and_data_of(const Side& side) {
  RangeSet addresses;
  for (const Section& section : side.sections) {
    if (is_code_or_data(section)) addresses.add(range_at(section.address, section.size));
  }
  return addresses;
}

/// Zeros beside a dynamic table may be a global offset table, and section headers may not tell all. So two of three
/// signs must agree: the sections say so, the rest is filler, and the string table is there, where no linker puts it.
bool holds_only_tables(const Side& side, const Segment& load) {
  const Range memory = memory_of(load);
  if (load.file_size != load.memory_size || !side.tables.overlaps(memory) || code_and_data_of(side).overlaps(memory)) {
    return false;
  }
  const bool has_sections = !side.sections.empty();
  const bool has_strings = side.elf.dynamic_value(DT_STRTAB).value_or(0) - memory.begin < memory.size();
  if (has_sections == has_strings) return has_sections;
  return std::ranges::all_of(side.tables.outside(memory), [&](const Range& rest) {
    return holds_only(side.bytes, offsets_in(load, rest), fillers);
  });
}

const Segment* load_of_dynamic_table(const ElfFile& elf) {
  const Segment* dynamic = elf.segment(PT_DYNAMIC);
  return dynamic == nullptr ? nullptr : elf.segment_holding(dynamic->address, dynamic->file_size);
}

/// The kernel gives rights to whole pages, so a segment can lend its own to a neighbour.
void check_no_right_is_gained(Comparison& files, uint64_t page, bool last_holds_only_tables) {
  const auto pages_of = [&](const Segment& load) {
    const Range memory = memory_of(load);
    return Range{memory.begin / page * page, std::max(memory.end, round_up(memory.end, page))};
  };
  const std::vector<Segment> old_loads = loads_of(files.before.elf);
  const std::vector<Segment> loads = loads_of(files.after.elf);
  const Segment* dynamic = load_of_dynamic_table(files.after.elf);
  const bool dynamic_is_last = dynamic != nullptr && !loads.empty() && dynamic->address == loads.back().address;
  for (const auto& [right, word] : {std::pair{PF_R, "readable"}, {PF_W, "writable"}, {PF_X, "executable"}}) {
    RangeSet had;
    RangeSet lacked;
    for (const Segment& load : old_loads) {
      const bool may_gain = right == PF_W && last_holds_only_tables && &load == &old_loads.back() && dynamic_is_last;
      if ((load.flags & right) != 0) had.add(pages_of(load));
      if ((load.flags & right) == 0 && !may_gain) lacked.add(memory_of(load));
    }
    for (const Segment& load : loads) {
      if ((load.flags & right) == 0) continue;
      const bool is_new_code = right == PF_X && !had.overlaps(memory_of(load));
      const bool gains =
          std::ranges::any_of(had.outside(pages_of(load)), [&](Range part) { return lacked.overlaps(part); });
      files.expect(!gains && !is_new_code,
                   fmt::format("the segment at {:#x} makes memory {} that was not", load.address, word));
    }
  }
}

/// What is past a segment's bytes in the file is zero.
bool same_memory(const Comparison& files, const Segment& was, const Segment& is, Range addresses,
                 const Excuse& excuse = {}) {
  const auto end_in_file = [&](const Segment& load) {
    return std::clamp(range_at(load.address, load.file_size).end, addresses.begin, addresses.end);
  };
  const Range shared{addresses.begin, std::min(end_in_file(was), end_in_file(is))};
  return files.same_bytes({offsets_in(was, shared).begin, offsets_in(is, shared).begin, shared.size()}, excuse) &&
         holds_only(files.before.bytes, offsets_in(was, {shared.end, end_in_file(was)}), zero_byte) &&
         holds_only(files.after.bytes, offsets_in(is, {shared.end, end_in_file(is)}), zero_byte);
}

void compare_loaded_sections(Comparison& files) {
  for (const Section& section : files.before.sections) {
    const Range memory = range_at(section.address, section.size);
    const Segment* was = is_code_or_data(section) ? load_around(files.before.elf, memory) : nullptr;
    if (was == nullptr) continue;
    const Segment* is = load_around(files.after.elf, memory);
    files.expect(is != nullptr && is->flags == was->flags,
                 fmt::format("`{}` is no longer mapped with the same rights", section.name));
    if (is == nullptr) continue;
    const auto is_planned = [&](uint64_t at, std::string_view old_bytes, std::string_view bytes) {
      return with_planned_text(files.edit, section, at, old_bytes) == bytes;
    };
    files.expect(same_memory(files, *was, *is, memory, is_planned),
                 fmt::format("the code or data in `{}` changed", section.name));
  }
}

bool same_gap(const Comparison& files, const Segment& was, const Segment& is, Range gap) {
  return same_memory(files, was, is, gap, [&](uint64_t at, std::string_view old_bytes, std::string_view bytes) {
    for (const Range& rest : files.after.tables.outside(range_at(gap.begin + at, bytes.size()))) {
      for (uint64_t i = rest.begin - gap.begin - at; i < rest.end - gap.begin - at; ++i) {
        if (old_bytes[i] != bytes[i] && !(contains(fillers, old_bytes[i]) && contains(fillers, bytes[i]))) return false;
      }
    }
    return true;
  });
}

/// All of the segment but its tables and its sections.
void compare_rest_of_load(Comparison& files, const Segment& was, const RangeSet& compared) {
  const Segment* is = load_around(files.after.elf, memory_of(was));
  files.expect(is != nullptr && is->flags == was.flags,
               fmt::format("the segment at {:#x} is no longer mapped with the same rights", was.address));
  if (is == nullptr) return;
  for (const Range& between : files.before.tables.outside(memory_of(was))) {
    const bool aligns_a_table = between.size() < 8 && between.begin > was.address && between.end < memory_of(was).end;
    const bool is_gap = !files.before.sections.empty() || aligns_a_table;
    for (const Range& rest : compared.outside(between)) {
      files.expect(is_gap ? same_gap(files, was, *is, rest) : same_memory(files, was, *is, rest),
                   fmt::format("the code or data in the segment at {:#x} changed", was.address));
    }
  }
}

/// Code may look for it at an offset that it knows.
void compare_trailing_data(Comparison& files) {
  const uint64_t size = trailing_data_size(files.before);
  const uint64_t offset = files.before.elf.size - size;
  files.expect(files.same_bytes({offset, offset, size}), "the data that followed the segments changed");
}

bool has_writable_dynamic_table(const ElfFile& elf) {
  const Segment* load = load_of_dynamic_table(elf);
  return load != nullptr && (load->flags & PF_W) != 0;
}

}  // namespace

void compare_memory(Comparison& files) {
  const ElfFile& was = files.before.elf;
  std::vector<Segment> loads = loads_of(was);
  const bool last_holds_only_tables = loads.size() > 1 && holds_only_tables(files.before, loads.back());
  for (const uint64_t page :
       {uint64_t{1}, std::min(largest_page_size(was), architecture_of(was.identity)->page_size)}) {
    check_no_right_is_gained(files, page, last_holds_only_tables && !files.edit.strip);
  }
  files.expect(has_writable_dynamic_table(files.after.elf) || !has_writable_dynamic_table(was),
               "the dynamic table, which the loader writes to, is in a read-only segment");

  compare_loaded_sections(files);
  if (files.edit.strip && !files.before.sections.empty()) return;
  if (last_holds_only_tables) loads.pop_back();
  const RangeSet compared = code_and_data_of(files.before);
  for (const Segment& load : loads) compare_rest_of_load(files, load, compared);
  if (!last_holds_only_tables) compare_trailing_data(files);
}

}  // namespace truewheel::verifier
