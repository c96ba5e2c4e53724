// A deflate decoder (RFC 1951) that streams, says where each block starts, and can resume at any block.
//
// No library does all three at speed: libdeflate needs the whole member in memory, ISA-L hides block boundaries, and
// zlib's Z_BLOCK mode is half as fast. Block starts are what let us keep compressed blocks across an edit, join chunks
// compressed in parallel, and read an ELF file's tables without unpacking it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "base/bytes/byte_source.h"
#include "formats/deflate/huffman.h"

namespace truewheel {

/// How far back a block may refer.
constexpr size_t deflate_window = 32768;

struct BlockStart {
  uint64_t bit = 0;     // In the compressed stream.
  uint64_t offset = 0;  // In its output.
};

class Inflater {
 public:
  /// Called as each block begins, with the output that the block may refer to.
  using BlockObserver = std::function<void(BlockStart, std::string_view window)>;

  /// The stream is `length` bytes of `source` at `offset`.
  Inflater(const ByteSource& source, uint64_t offset, uint64_t length, BlockObserver on_block = {});

  /// The next output, `wanted` bytes of it at most; empty at the end. Valid until the next call.
  /// Fails on a stream that is damaged or cut short.
  std::string_view next(size_t wanted = SIZE_MAX);
  /// Goes to a block that the observer was told about.
  void resume(BlockStart block, std::string_view window);

  uint64_t bit_position() const;

  /// The decoder's registers, which the inner loop copies in and out.
  struct Cursor {
    const uint8_t* in;
    uint8_t* out;
    uint64_t bits;
    uint32_t bit_count;
  };

 private:
  enum class Phase { between_blocks, stored, coded, finished };

  void load_input(uint64_t byte);
  void top_up_input();
  uint32_t take_bits(unsigned count);
  void begin_block();
  void read_dynamic_codes();
  void copy_stored(const uint8_t* out_limit);
  void end_block();
  void slide_output();

  const ByteSource& source_;
  uint64_t offset_;
  uint64_t length_;
  BlockObserver on_block_;

  std::unique_ptr<uint8_t[]> input_;
  std::unique_ptr<uint8_t[]> output_;
  uint64_t input_position_ = 0;  // Of `input_[0]` in the stream.
  size_t input_size_ = 0;
  size_t next_read_size_ = 4096;  // It grows, so a look at a member's first bytes stays cheap.
  const uint8_t* in_limit_ = nullptr;
  const uint8_t* unreturned_ = nullptr;  // In `output_`. The last match may have run past the end of a piece.
  uint64_t output_position_ = 0;         // Of `unreturned_`.
  Cursor cursor_{};

  Phase phase_ = Phase::between_blocks;
  bool final_block_ = false;
  size_t stored_left_ = 0;
  HuffmanTable literals_;
  HuffmanTable distances_;
};

}  // namespace truewheel
