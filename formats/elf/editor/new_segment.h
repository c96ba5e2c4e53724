// Makes room for tables that have grown, in one more loadable segment at the end of the file.
//
// The segment needs a program header. The table of those grows where it is, the notes slide on, and the tables that
// are then in the way move too:
//
//   before:  [headers][.note][.gnu.hash][.dynsym][.dynstr] code, data
//   after:   [headers +1][.note][zeros ][.dynsym][zeros  ] code, data [.dynstr][.gnu.hash]
//
// That layout survives a later strip. LLVM's misaligns a segment that starts with `.interp` or a note, so `.dynstr`
// comes first. A segment that an earlier edit added is made afresh, so edits do not pile up.
//
// The program headers move to the new segment only when code or data may follow them: `.init` behind a short note, as
// manylinux's linker can leave it, or a note that code may read. They are then placed so that GNU's and LLVM's strip
// keep them. That of elfutils cannot: it fills whatever lies between two sections with zeros.
#pragma once

#include <optional>
#include <vector>

#include "formats/elf/editor/file_map.h"

namespace truewheel {

/// What the new segment must hold.
struct RoomWanted {
  uint64_t strings_size = 0;
  uint64_t dynamic_size = 0;
  size_t other_headers = 0;  // Program headers to add besides its own.
};

struct MovedBlock {
  MovableBlock from;
  uint64_t offset = 0;
  uint64_t address = 0;
  uint64_t size = 0;
};

struct NewSegment {
  /// All the program headers, with that of the new segment. Those that point at moved tables are still as they were.
  std::vector<ProgramHeader> segments;
  MovedBlock strings;
  std::optional<MovedBlock> dynamic;
  std::vector<MovedBlock> other_tables;
  std::optional<MovedBlock> program_headers;
  std::optional<uint64_t> section_headers_offset;  // When they move.
  Range abandoned{};                               // The segment of an earlier edit.
  uint64_t file_size = 0;
};

/// Fails when the file leaves no room.
NewSegment lay_out_new_segment(const ElfFile& elf, const FileMap& map, const RoomWanted& wanted);

}  // namespace truewheel
