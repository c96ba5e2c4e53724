#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/bytes/byte_reader.h"

namespace truewheel {

/// Receives a stream piece by piece. A piece is valid only during the call.
using ByteSink = std::function<void(std::string_view)>;

/// Random access to bytes too many to hold: a file, a buffer, or a member that is still compressed.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  virtual uint64_t size() const = 0;
  /// Fills all of `buffer` or fails.
  virtual void read_into(uint64_t offset, char* buffer, size_t count) const = 0;

  /// `what` names the range in the error when it passes the end.
  std::string read(uint64_t offset, uint64_t count, std::string_view what = "the data") const {
    if (!fits(offset, count, size())) fail("{} passes the end of the file", what);
    std::string bytes(count, '\0');
    read_into(offset, bytes.data(), bytes.size());
    return bytes;
  }

  /// Passes a range to `sink` in pieces that stay in the processor's cache.
  void stream(uint64_t offset, uint64_t count, const ByteSink& sink) const {
    std::string piece(std::min<uint64_t>(count, 256 * 1024), '\0');
    for (uint64_t done = 0; done < count; done += piece.size()) {
      piece.resize(std::min<uint64_t>(piece.size(), count - done));
      read_into(offset + done, piece.data(), piece.size());
      sink(piece);
    }
  }
};

/// Borrows `bytes`.
class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}
  uint64_t size() const override { return bytes_.size(); }
  void read_into(uint64_t offset, char* buffer, size_t count) const override {
    if (!fits(offset, count, size())) fail("the data is cut short");
    bytes_.copy(buffer, count, offset);
  }

 private:
  std::string_view bytes_;
};

}  // namespace truewheel
