// patchelf reads a whole file, holds it twice and writes it all back, to change a few tables. Nearly all of a large
// library is code and data that it never looks at, so it is given a copy with the middle of each large section cut out.
//
// A cut is a whole number of pages and leaves every address alone, so only file offsets and sizes differ, and patchelf
// makes the same choices as for the whole file. Putting those numbers right again gives the file that it would make.
#pragma once

#include <memory>
#include <vector>

#include "base/system/file.h"
#include "formats/elf/verifier.h"

namespace truewheel {

struct Overwrite {
  uint64_t offset;
  std::string bytes;
};

/// What to write so that one of the file's segments gets these sizes.
Overwrite resize_segment(ElfImage image, const Segment& segment, uint64_t file_size, uint64_t memory_size);

/// The ranges of the file that can be left out, in order. None for a small file.
std::vector<Range> choose_cuts(ElfImage image);

/// The copy is marked ET_DYN. patchelf then only appends; a non-PIE program it would shift in memory to make room at
/// the front, which makes its first segment writable and fails outright on mold's layout.
void write_hollow_copy(ElfImage image, const std::vector<Range>& cuts, const std::string& path);

/// A whole copy, also marked ET_DYN, that ends in the file where it ends in memory. When patchelf moves a program's
/// headers to the end, they are then where kernels before Linux 5.18 look: at the first segment's base plus `e_phoff`.
/// Returns false when that would take too much padding.
bool write_level_copy(ElfImage image, const std::string& path);

/// An edited hollow copy, read as a whole file: the cuts are filled from the original, which is not copied.
class RefilledElf final : public ByteSource {
 public:
  /// Takes over the file at `path`, and puts its headers right. With no cuts it is simply that file.
  RefilledElf(const std::string& path, std::shared_ptr<const File> original, std::vector<Range> cuts);

  uint64_t size() const override { return size_; }
  void read_into(uint64_t offset, char* buffer, size_t count) const override;
  /// The bytes must not lie in a cut.
  void write_at(uint64_t offset, std::string_view bytes) const;
  /// As `changed_ranges` against the original, without reading the cuts.
  std::vector<Range> changes() const;

 private:
  File hollow_;
  std::shared_ptr<const File> original_;
  std::vector<Range> cuts_;
  uint64_t size_;
};

}  // namespace truewheel
