// Reads a member that is compressed with bzip2 or LZMA, through libarchive. It goes only forwards.
#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "formats/zip/zip_archive.h"

struct archive;

namespace truewheel {

class RareDecoder {
 public:
  RareDecoder(const ByteSource& source, const ZipEntry& entry);
  RareDecoder(const RareDecoder&) = delete;
  RareDecoder& operator=(const RareDecoder&) = delete;

  /// The next piece of the content, which is valid until the next call. Empty at the end.
  std::string_view next();

 private:
  static ssize_t supply(struct archive* reader, void* self, const void** bytes);
  void require(bool succeeded) const;

  const ByteSource& source_;
  uint64_t position_;
  uint64_t end_;
  std::string header_;  // Supplied before the member's data.
  std::string input_;
  std::string output_;
  std::exception_ptr failure_;  // An exception must not cross libarchive's C frames.
  std::unique_ptr<struct archive, int (*)(struct archive*)> reader_;
};

}  // namespace truewheel
