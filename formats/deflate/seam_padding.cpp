#include "formats/deflate/seam_padding.h"

#include <utility>

namespace truewheel {
namespace {

class BitWriter {
 public:
  void put(uint32_t value, unsigned count) {
    for (unsigned i = 0; i < count; ++i, ++size_) {
      if (phase() == 0) bytes_ += '\0';
      bytes_.back() = static_cast<char>(static_cast<uint8_t>(bytes_.back()) | (value >> i & 1U) << phase());
    }
  }
  unsigned phase() const { return size_ % 8; }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
  unsigned size_ = 0;
};

/// Ten bits.
void put_empty_fixed_block(BitWriter& out) {
  out.put(0b010, 3);
  out.put(0, 7);
}

/// Ninety-five bits: the only way to an odd position. Its codes are complete, so that the strictest decoders take it.
void put_empty_dynamic_block(BitWriter& out) {
  out.put(0b100, 3);
  out.put(0, 5);   // 257 literal and length codes
  out.put(1, 5);   // 2 distance codes
  out.put(15, 4);  // 19 code length codes, of which "zeros" (third) and "length 1" (eighteenth) have one bit each
  for (unsigned i = 0; i < 19; ++i) out.put(i == 2 || i == 17 ? 1 : 0, 3);
  out.put(0, 1);  // Literal 0 has length 1,
  for (const unsigned zeros : {138U, 117U}) {
    out.put(1, 1);
    out.put(zeros - 11, 7);
  }
  out.put(0, 3);  // and so have the end code and both distances.
  out.put(1, 1);  // The end code.
}

}  // namespace

std::string pad_to_byte(uint8_t last_byte, unsigned used_bits) {
  if (used_bits == 0) return "";
  BitWriter out;
  out.put(last_byte, used_bits);
  out.put(0, 3);  // An empty stored block, whose length starts on a byte.
  out.put(0, (8 - out.phase()) % 8);
  out.put(0xFFFF0000, 32);
  return out.take();
}

std::string pad_to_bit(uint8_t first_byte, unsigned skipped_bits) {
  if (skipped_bits == 0) return "";
  BitWriter out;
  if (skipped_bits % 2 == 1) put_empty_dynamic_block(out);
  while (out.phase() != skipped_bits) put_empty_fixed_block(out);
  out.put(first_byte >> skipped_bits, 8 - skipped_bits);
  return out.take();
}

}  // namespace truewheel
