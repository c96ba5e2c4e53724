// Keeps the headers of fatbins as a file streams past, so that a compressed member is inflated only once.
//
// The section table, which says where the fatbins are, comes last in a file. So this guesses: from each container's
// magic number it follows the chain of sizes, and keeps a hundred bytes of each entry. The guess decides nothing.
// `FatbinHeaders::Source` has the file's own bytes at every offset, and only finds the kept ones sooner.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/byte_source.h"

namespace truewheel {

class FatbinHeaders {
 public:
  /// The next bytes of the file.
  void feed(std::string_view piece);

  struct Range {
    uint64_t offset;
    uint64_t size;
  };

  /// What looked like containers.
  const std::vector<Range>& containers() const { return containers_; }

  /// Borrows both. `file` may feed `headers` as it is read.
  class Source final : public ByteSource {
   public:
    Source(const ByteSource& file, const FatbinHeaders& headers) : file_(file), headers_(headers), size_(file.size()) {}
    uint64_t size() const override { return size_; }
    void read_into(uint64_t offset, char* buffer, size_t count) const override;

   private:
    const ByteSource& file_;
    const FatbinHeaders& headers_;
    uint64_t size_;  // A file would ask the system for it at each of many small reads.
  };

 private:
  enum class Awaited { magic, container_header, entry_header, rest_of_entry };

  struct Kept {
    uint64_t offset;
    std::string bytes;
  };

  void await(Awaited what, uint64_t offset, uint64_t size);
  void follow_kept();

  std::vector<Kept> kept_;  // In order, and apart. The last may still be filling.
  std::vector<Range> containers_;
  uint64_t kept_size_ = 0;
  uint64_t position_ = 0;
  Awaited awaited_ = Awaited::magic;
  uint64_t awaited_size_ = 0;
};

}  // namespace truewheel
