// Joining pieces of deflate streams. Blocks start at any bit, so each seam is made of empty blocks that pad the stream
// to the position that the next piece needs.
#pragma once

#include <cstdint>
#include <string>

namespace truewheel {

/// Ends a piece on a byte boundary. `last_byte` holds its last `used_bits` bits (0 to 7); the result replaces that
/// partial byte, and is empty when there is none.
std::string pad_to_byte(uint8_t last_byte, unsigned used_bits);

/// Leads from a byte boundary into a piece that starts `skipped_bits` (0 to 7) into `first_byte`; the result replaces
/// that partial byte, and is empty when there is none. The piece keeps its position within a byte, as stored blocks
/// require, and so the rest of it is copied unchanged.
std::string pad_to_bit(uint8_t first_byte, unsigned skipped_bits);

}  // namespace truewheel
