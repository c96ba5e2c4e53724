// The ELF header, and the program headers other than the loaded segments. strip works each of those out again from
// the sections, so it is held only to what they describe.
#include <elf.h>

#include <tuple>

#include "base/text/text.h"
#include "formats/elf/layout.h"
#include "formats/elf/verifier/comparison.h"

namespace truewheel::verifier {
namespace {

bool maps_its_headers(const ElfFile& elf) {
  const Range table = program_header_offsets(elf);
  return std::ranges::any_of(elf.segments, [&](const Segment& load) {
    return load.type == PT_LOAD && fits(table.begin - load.offset, table.size(), load.file_size);
  });
}

bool old_kernels_find_headers(const ElfFile& elf) {
  const Segment* headers = elf.segment(PT_PHDR);
  const Segment& first = *elf.segment(PT_LOAD);
  return !elf.is_program() || headers == nullptr ||
         headers->address == first.address - first.offset + elf.program_headers_offset;
}

/// glibc works out where a program was loaded from PT_PHDR, and uses that for the headers after it.
bool describes_its_headers(const ElfFile& elf) {
  const Segment* headers = elf.segment(PT_PHDR);
  return headers != nullptr && headers < elf.segment(PT_LOAD) && headers->offset == elf.program_headers_offset &&
         headers->file_size >= program_header_offsets(elf).size();
}

void compare_layout(Comparison& files) {
  const ElfFile& was = files.before.elf;
  const ElfFile& is = files.after.elf;
  for (const std::string& defect : layout_defects(is)) files.expect(false, defect);
  files.expect(is.type == was.type && is.entry == was.entry && is.identity.flags == was.identity.flags &&
                   architecture_of(is.identity) == architecture_of(was.identity) &&
                   (files.edit.strip || files.same_bytes({0, 0, EI_NIDENT})),
               "the ELF header changed");
  const uint64_t page = std::min(largest_page_size(was), architecture_of(was.identity)->page_size);
  files.expect(largest_page_size(is) >= page, fmt::format("it can no longer be mapped with {} KiB pages", page / 1024));
  files.expect(maps_its_headers(is) || !maps_its_headers(was), "the program header table is no longer mapped");
  files.expect(old_kernels_find_headers(is) || !old_kernels_find_headers(was),
               "the program header table is not where kernels before Linux 5.18 look for it");
  files.expect(describes_its_headers(is) || !describes_its_headers(was),
               "`PT_PHDR` no longer describes the program header table");
}

void compare_stack(Comparison& files) {
  const ElfFile& was = files.before.elf;
  const ElfFile& is = files.after.elf;
  files.expect(wants_executable_stack(is) == (wants_executable_stack(was) && !files.edit.clear_executable_stack),
               "the stack's rights are not as planned");
  const auto size_of_stack = [](const ElfFile& elf) {  // musl gives its threads this much.
    const Segment* stack = elf.segment(PT_GNU_STACK);
    return stack == nullptr ? 0 : stack->memory_size;
  };
  files.expect(files.edit.strip || size_of_stack(is) == size_of_stack(was), "the stack's size changed");
}

void compare_interpreter(Comparison& files) {
  const auto is_loaded = [](const ElfFile& elf) {
    const Segment* name = elf.segment(PT_INTERP);
    return name != nullptr && is_mapped(elf, *name);
  };
  files.expect(files.after.elf.interpreter == files.before.elf.interpreter &&
                   (is_loaded(files.after.elf) || !is_loaded(files.before.elf)),
               "the interpreter changed");
}

/// Whether `notes` can be pieced together from the new file's segments: patchelf gives each note one of its own.
bool keeps_notes(const Comparison& files, const Segment& notes) {
  const bool was_loaded = is_mapped(files.before.elf, notes);
  const auto piece_at = [&](uint64_t at) -> uint64_t {
    for (const Segment& piece : files.after.elf.segments) {
      if (piece.type != notes.type || piece.file_size == 0 || (was_loaded && !is_mapped(files.after.elf, piece))) {
        continue;
      }
      const uint64_t size = std::min(piece.file_size, notes.file_size - at);
      if (files.same_bytes({notes.offset + at, piece.offset, size})) return size;
    }
    return 0;
  };
  constexpr uint64_t padding = 4;
  for (uint64_t at = 0; at < notes.file_size;) {
    const uint64_t size = piece_at(at);
    const Range next = range_at(notes.offset + at, std::min(padding, notes.file_size - at));
    if (size == 0 && !holds_only(files.before.bytes, next, zero_byte)) return false;
    at += size == 0 ? padding : size;
  }
  return true;
}

void compare_notes(Comparison& files) {
  const ElfFile& was = files.before.elf;
  const ElfFile& is = files.after.elf;
  bool kept = is.build_id == was.build_id && is.x86_isa_level == was.x86_isa_level;
  RangeSet described;
  for (const Section& section : files.before.sections) {
    if (section.type == SHT_NOTE) described.add(range_at(section.offset, section.size));
  }
  for (const Segment& notes : was.segments) {
    if (files.edit.strip && !described.covers(range_at(notes.offset, notes.file_size))) continue;
    kept = kept && (!holds_notes(files.before, notes) || keeps_notes(files, notes));
  }
  files.expect(kept, "a note can no longer be read through the program headers");
}

/// Such as thread-local data, unwinding tables, RISC-V's attributes, and kinds that are yet to be invented.
std::vector<Segment> fixed_segments(const ElfFile& elf) {
  constexpr uint32_t others[] = {PT_NULL,   PT_LOAD, PT_PHDR,         PT_DYNAMIC,
                                 PT_INTERP, PT_NOTE, PT_GNU_PROPERTY, PT_GNU_STACK};
  std::vector<Segment> segments = elf.segments;
  std::erase_if(segments, [&](const Segment& segment) { return contains(others, segment.type); });
  std::ranges::stable_sort(segments, {},
                           [](const Segment& segment) { return std::pair(segment.type, segment.address); });
  return segments;
}

bool is_same_segment(const Comparison& files, const Segment& was, const Segment& is) {
  const auto fields = [](const Segment& segment) {
    return std::tuple(segment.type, segment.flags, segment.address, segment.file_size, segment.memory_size,
                      segment.alignment);
  };
  if (fields(was) != fields(is)) return false;
  if (was.file_size == 0 || was.type == PT_GNU_RELRO) return true;
  if (is_mapped(files.before.elf, was)) return is_mapped(files.after.elf, is);  // Its bytes are compared as memory.
  return was.offset == is.offset || files.same_bytes({was.offset, is.offset, was.file_size});
}

/// The extent of PT_GNU_RELRO is strip's to choose, and so is the form of what is not loaded.
bool survives_strip(const Comparison& files, const Segment& was, const std::vector<Segment>& segments) {
  if (was.type == PT_GNU_RELRO || was.memory_size == 0) return true;
  if (was.type != PT_TLS && !is_mapped(files.before.elf, was)) return true;
  return std::ranges::any_of(segments, [&](const Segment& is) {
    return is.type == was.type && is.address == was.address && is.memory_size == was.memory_size;
  });
}

void compare_fixed_segments(Comparison& files) {
  const std::vector<Segment> was = fixed_segments(files.before.elf);
  const std::vector<Segment> is = fixed_segments(files.after.elf);
  if (!files.edit.strip && was.size() != is.size()) return files.expect(false, "program headers were added or lost");
  for (size_t i = 0; i < was.size(); ++i) {
    files.expect(files.edit.strip ? survives_strip(files, was[i], is) : is_same_segment(files, was[i], is[i]),
                 fmt::format("the program header of type {:#x} changed", was[i].type));
  }
}

}  // namespace

void compare_headers(Comparison& files) {
  compare_layout(files);
  compare_stack(files);
  compare_interpreter(files);
  compare_notes(files);
  compare_fixed_segments(files);
}

}  // namespace truewheel::verifier
