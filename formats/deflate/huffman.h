// Decoding tables for deflate's prefix codes (RFC 1951, section 3.2).
//
// A table is indexed by the next bits of input. One 32-bit entry says all the decoder needs about a symbol:
//   bits 0-7    how many bits to consume: the code and its extra bits
//   bits 8-11   the length of the code alone, or the index width of a second-level table
//   bits 13-15  the flags below, but for `entry_is_literal`, which is bit 31
//   bits 16-30  the literal, the base length or distance, or where the second-level table starts
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace truewheel {

constexpr uint32_t entry_is_literal = 1U << 31;
constexpr uint32_t entry_is_special = 1U << 15;  // Alone, it marks a code that no symbol has.
constexpr uint32_t entry_is_link = 1U << 14;
constexpr uint32_t entry_ends_block = 1U << 13;

enum class Alphabet { code_lengths, literals_and_lengths, distances };

constexpr unsigned first_level_bits(Alphabet alphabet) {
  return alphabet == Alphabet::literals_and_lengths ? 11 : (alphabet == Alphabet::distances ? 8 : 7);
}

/// Room for the worst case: 2^11 entries, and 144 second-level tables of 2^4.
using HuffmanTable = std::array<uint32_t, 2048 + 144 * 16>;

/// `lengths` gives each symbol's code length, 0 to 15. Fails on lengths that do not form a prefix code.
void build_huffman_table(Alphabet alphabet, std::span<const uint8_t> lengths, HuffmanTable& table);

}  // namespace truewheel
