// An edit as a value: a few runs of new bytes, laid over a file that is neither changed nor copied.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/bytes/changes.h"

namespace truewheel {

/// `bytes` at `offset`, and after them `zeros` zero bytes.
struct Overwrite {
  uint64_t offset = 0;
  std::string bytes;
  uint64_t zeros = 0;

  Range range() const { return {offset, offset + bytes.size() + zeros}; }
};

struct ElfPatch {
  /// A later one wins. Those past the original's end are the tail, and zeros fill any gap before them.
  std::vector<Overwrite> overwrites;
  uint64_t size = 0;  // Of the result.

  /// Fills `buffer` with the result's bytes at `offset`.
  void read_into(const ByteSource& original, uint64_t offset, char* buffer, size_t count) const;
};

class PatchedFile final : public ByteSource {
 public:
  PatchedFile(std::shared_ptr<const ByteSource> original, ElfPatch patch)
      : original_(std::move(original)), patch_(std::move(patch)) {}

  uint64_t size() const override { return patch_.size; }
  void read_into(uint64_t offset, char* buffer, size_t count) const override {
    patch_.read_into(*original_, offset, buffer, count);
  }
  /// Where it may differ from the original, in order. What only one of them has counts as changed.
  std::vector<Range> changes() const;

 private:
  std::shared_ptr<const ByteSource> original_;
  ElfPatch patch_;
};

}  // namespace truewheel
