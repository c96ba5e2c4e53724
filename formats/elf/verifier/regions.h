// What lies where in a file. The loader's tables are found as the loader finds them, through the program headers and
// the dynamic tags, so a file needs no section headers to be judged.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "formats/elf/elf_tables.h"
#include "formats/elf/verifier.h"

namespace truewheel::verifier {

/// It ends at the highest address if the sum would pass that.
inline Range range_at(uint64_t begin, uint64_t size) {
  return {begin, begin + std::min(size, UINT64_MAX - begin)};
}

class RangeSet {
 public:
  void add(Range range);
  /// The parts of `range` that the set has, and those that it lacks, in order.
  std::vector<Range> inside(Range range) const;
  std::vector<Range> outside(Range range) const;
  bool overlaps(Range range) const { return !inside(range).empty(); }
  bool covers(Range range) const { return outside(range).empty(); }
  bool empty() const { return ends_.empty(); }

 private:
  std::map<uint64_t, uint64_t> ends_;  // By beginning. No two ranges touch.
};

/// Where the file holds the `size` bytes that are loaded at `address`.
std::optional<uint64_t> offset_of(const ElfFile& elf, uint64_t address, uint64_t size);
/// Whether its offset and its address lead to the same bytes.
bool is_mapped(const ElfFile& elf, const Segment& segment);
bool is_mapped(const ElfFile& elf, const Section& section);
Range program_header_offsets(const ElfFile& elf);
Range section_header_offsets(const ElfFile& elf);

/// Empty when there are none, or when they cannot be read or do not describe this file.
std::vector<Section> true_sections(ElfImage image);
bool is_loader_table(const Section& section);
/// A loaded section that no editor may move.
bool is_code_or_data(const Section& section);

/// False for other kinds of segment, and for one that an earlier tool left behind when it moved the notes.
bool holds_notes(ElfImage image, const Segment& segment);

/// The records of DT_VERNEED or DT_VERDEF.
struct VersionRecords {
  uint64_t size = 0;
  std::vector<uint64_t> names;  // The versions', as offsets in the string table.
  RangeSet library_fields;      // Where `vn_file` lies, from the start of the table.
};
VersionRecords read_version_records(ElfImage image, const DynamicEntry& entry);

/// The length of the table that a tag points at; nothing for a tag that holds a number or a fixed address.
std::optional<uint64_t> table_size(ElfImage image, const DynamicEntry& entry);
/// The addresses of the headers and of all the loader's tables.
RangeSet table_addresses(ElfImage image, const std::vector<Section>& sections);

}  // namespace truewheel::verifier
