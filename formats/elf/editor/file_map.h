// Which bytes of an ELF file an editor may move.
//
// Code reaches code and data by distances that were fixed at link time, so those stay. The loader's own tables are
// found only through a program header or a dynamic tag, and may go wherever that leads. Section headers tell the two
// apart, and what no section claims is free. Without section headers, only the two tables that every edit reads are
// known, and everything else stays.
#pragma once

#include <vector>

#include "formats/elf/headers.h"
#include "formats/elf/verifier.h"

namespace truewheel {

inline bool overlap(Range left, Range right) {
  return std::max(left.begin, right.begin) < std::min(left.end, right.end);
}

/// Tables that move as one, such as all the notes of a segment.
struct MovableBlock {
  Range range;  // In the file.
  uint64_t address = 0;
  uint64_t alignment = 1;
  bool belongs_in_front = false;  // Notes, and the name of the interpreter.
};

struct FileMap {
  FileHeader header{};
  std::vector<ProgramHeader> segments;
  std::vector<SectionHeader> sections;  // None when they are absent, or do not agree with the dynamic table.

  Range program_headers{};
  Range section_headers{};
  MovableBlock strings;
  MovableBlock dynamic;
  std::vector<MovableBlock> other_tables;  // In order.
  std::vector<Range> fixed;

  /// Whether all that lies in `range` may move.
  bool can_vacate(Range range) const;
};

FileMap map_file(ElfImage image);

}  // namespace truewheel
