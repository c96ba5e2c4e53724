// What the parts of the verifier share: the two files, a way to compare them that reads only what may differ, and the
// list of defects.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/elf/verifier/regions.h"

namespace truewheel::verifier {

/// One of the two files.
struct Side : ElfImage {
  explicit Side(ElfImage image)
      : ElfImage(image), sections(true_sections(image)), tables(table_addresses(image, sections)) {}

  std::vector<Section> sections;
  RangeSet tables;
};

/// A run of bytes, and where each file has it.
struct Place {
  uint64_t old_offset;
  uint64_t new_offset;
  uint64_t size;
};

/// Whether a difference is allowed. It gets two pieces of one length, which start `at` bytes into the run.
using Excuse = std::function<bool(uint64_t at, std::string_view was, std::string_view is)>;

class Comparison {
 public:
  Comparison(ElfImage old_image, ElfImage new_image, const ElfEdit& planned, const std::vector<Range>& changed);

  void expect(bool holds, const std::string& defect);
  /// Nothing unless both files load `size` bytes there.
  std::optional<Place> place_of(uint64_t old_address, uint64_t new_address, uint64_t size) const;
  /// Whether the run is the same in both, but for what `excuse` allows. Its pieces hold whole records.
  bool same_bytes(Place place, const Excuse& excuse = {}, uint64_t record_size = 1) const;

  const Side before;
  const Side after;
  const ElfEdit& edit;
  RangeSet changes;
  std::vector<std::string> defects;
};

/// Whether the range holds no byte but those in `allowed`. It stops reading at the first other.
bool holds_only(const ByteSource& bytes, Range offsets, std::string_view allowed);
constexpr std::string_view zero_byte{"\0", 1};

/// `bytes`, which start `at` bytes into the section, with the text that the edit puts there.
std::string with_planned_text(const ElfEdit& edit, const Section& section, uint64_t at, std::string_view bytes);

// The steps, each in the file of its name.
void compare_headers(Comparison& files);
void compare_memory(Comparison& files);
void compare_tables(Comparison& files);
void compare_sections(Comparison& files);

/// For both symbol tables. An editor may renumber the sections, and move the symbols that label a table it moves.
bool same_symbols(const Comparison& files, Place place);

}  // namespace truewheel::verifier
