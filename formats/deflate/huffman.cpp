#include "formats/deflate/huffman.h"

#include <algorithm>

#include "base/errors/error.h"

namespace truewheel {
namespace {

constexpr unsigned longest_code = 15;
constexpr size_t most_symbols = 288;

/// For each symbol, its entry without the code's own length.
using Meanings = std::array<uint32_t, most_symbols>;

constexpr Meanings meanings_of(Alphabet alphabet) {
  Meanings meanings{};
  meanings.fill(entry_is_special);
  if (alphabet == Alphabet::distances) {
    for (uint32_t symbol = 0, base = 1; symbol < 30; ++symbol) {
      const uint32_t extra = symbol < 2 ? 0 : symbol / 2 - 1;
      meanings[symbol] = base << 16 | extra;
      base += 1U << extra;
    }
    return meanings;
  }
  for (uint32_t symbol = 0; symbol < 256; ++symbol) meanings[symbol] = entry_is_literal | symbol << 16;
  meanings[256] = entry_is_special | entry_ends_block;
  for (uint32_t symbol = 257, base = 3; symbol < 285; ++symbol) {
    const uint32_t extra = symbol < 265 ? 0 : (symbol - 261) / 4;
    meanings[symbol] = base << 16 | extra;
    base += 1U << extra;
  }
  meanings[285] = 258U << 16;
  return meanings;
}

constexpr Meanings literal_meanings = meanings_of(Alphabet::literals_and_lengths);
constexpr Meanings distance_meanings = meanings_of(Alphabet::distances);

constexpr std::array<uint8_t, 256> reversed_bytes = [] {
  std::array<uint8_t, 256> bytes{};
  for (unsigned byte = 1; byte < 256; ++byte) bytes[byte] = static_cast<uint8_t>(bytes[byte / 2] / 2 | byte << 7);
  return bytes;
}();

/// Codes are sent first bit first, so tables are indexed by the reversed code.
uint32_t reversed(uint32_t code, unsigned length) {
  return static_cast<uint32_t>(reversed_bytes[code & 0xFF] << 8 | reversed_bytes[code >> 8]) >> (16 - length);
}

using LengthCounts = std::array<unsigned, longest_code + 1>;

/// Returns the longest length in use. Like zlib, it allows an incomplete code only when that is a single bit or empty.
unsigned require_prefix_code(Alphabet alphabet, const LengthCounts& counts) {
  unsigned longest = 0;
  unsigned space = 0;
  for (unsigned length = 1; length <= longest_code; ++length) {
    space += counts[length] << (longest_code - length);
    if (counts[length] > 0) longest = length;
  }
  const bool may_be_incomplete = longest <= 1 && alphabet != Alphabet::code_lengths;
  if (space > 1U << longest_code || (space < 1U << longest_code && !may_be_incomplete)) {
    fail("the compressed data is damaged: a block's code lengths do not form a code");
  }
  return longest;
}

}  // namespace

void build_huffman_table(Alphabet alphabet, std::span<const uint8_t> lengths, HuffmanTable& table) {
  LengthCounts counts{};
  // Unused symbols come in runs, and counting them one by one would make each step wait for the one before.
  std::array<uint16_t, most_symbols> used;
  size_t used_count = 0;
  for (size_t symbol = 0; symbol < lengths.size(); ++symbol) {
    used[used_count] = static_cast<uint16_t>(symbol);
    used_count += lengths[symbol] != 0 ? 1 : 0;
  }
  for (const uint16_t symbol : std::span(used).first(used_count)) ++counts[lengths[symbol]];
  const unsigned longest = require_prefix_code(alphabet, counts);

  LengthCounts starts{};
  for (unsigned length = 0; length < longest_code; ++length) starts[length + 1] = starts[length] + counts[length];
  std::array<uint16_t, most_symbols> by_length;
  for (const uint16_t symbol : std::span(used).first(used_count)) by_length[starts[lengths[symbol]]++] = symbol;

  const Meanings& meanings = alphabet == Alphabet::distances ? distance_meanings : literal_meanings;
  const unsigned width = first_level_bits(alphabet);
  const uint16_t* symbol = by_length.data();
  uint32_t code = 0;
  table[0] = entry_is_special;
  // The table for codes up to one length is two copies of the table for the length before, plus the new codes.
  for (unsigned length = 1; length <= width; ++length, code <<= 1) {
    std::copy_n(table.begin(), 1U << (length - 1), table.begin() + (1U << (length - 1)));
    for (unsigned i = 0; i < counts[length]; ++i) {
      table[reversed(code++, length)] = meanings[*symbol++] + length * 0x101;
    }
  }

  uint32_t free_entry = 1U << width;
  for (unsigned length = width + 1; length <= longest; ++length, code <<= 1) {
    const unsigned second_width = longest - width;
    for (unsigned i = 0; i < counts[length]; ++i) {
      const uint32_t bits = reversed(code++, length);
      uint32_t& link = table[bits & ((1U << width) - 1)];
      if ((link & entry_is_link) == 0) {
        link = free_entry << 16 | entry_is_special | entry_is_link | second_width << 8 | width;
        free_entry += 1U << second_width;
      }
      const uint32_t entry = meanings[*symbol++] + (length - width) * 0x101;
      for (uint32_t slot = bits >> width; slot < 1U << second_width; slot += 1U << (length - width)) {
        table[(link >> 16) + slot] = entry;
      }
    }
  }
}

}  // namespace truewheel
