#include "formats/deflate/inflater.h"

#include <bit>
#include <cstring>

namespace truewheel {
namespace {

// The inner loop checks its bounds once per step, so both buffers have room for a step to run past the limit.
constexpr size_t input_capacity = 128 * 1024;
constexpr size_t input_margin = 32;
constexpr size_t largest_piece = 256 * 1024;
constexpr size_t output_capacity = deflate_window + largest_piece;
constexpr size_t output_margin = 512;

constexpr uint64_t literal_mask = (1U << first_level_bits(Alphabet::literals_and_lengths)) - 1;
constexpr uint64_t distance_mask = (1U << first_level_bits(Alphabet::distances)) - 1;

using Cursor = Inflater::Cursor;
enum class Stop { at_limit, end_of_block, bad_code, bad_distance };

[[noreturn]] void fail_damaged(std::string_view cause) {
  fail("the compressed data is damaged: {}", cause);
}

/// Brings the bit buffer to at least 56 bits without a branch. Bits past the count are already the right ones.
[[gnu::always_inline]] inline void refill(Cursor& c) {
  uint64_t word = 0;
  std::memcpy(&word, c.in, sizeof word);
  if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
  c.bits |= word << (c.bit_count & 63);
  c.in += 7 - (c.bit_count >> 3 & 7);
  c.bit_count |= 56;
}

/// Consumes an entry's bits and returns the buffer as it was. Only the low byte of `bit_count` has meaning.
[[gnu::always_inline]] inline uint64_t consume(Cursor& c, uint32_t entry) {
  const uint64_t before = c.bits;
  c.bits >>= entry & 63;
  c.bit_count -= entry;
  return before;
}

[[gnu::always_inline]] inline uint64_t low_bits(uint64_t bits, unsigned count) {
  return bits & ((uint64_t{1} << count) - 1);
}

/// A length or distance: the entry's base plus the extra bits that follow the code.
[[gnu::always_inline]] inline size_t value_of(uint32_t entry, uint64_t bits) {
  return (entry >> 16) + (low_bits(bits, entry & 0xFF) >> (entry >> 8 & 63));
}

[[gnu::always_inline]] inline uint32_t follow_link(const uint32_t* table, uint32_t link, uint64_t bits) {
  return table[(link >> 16) + low_bits(bits, link >> 8 & 15)];
}

/// Returns the entry of the next symbol.
[[gnu::always_inline]] inline uint32_t emit_literal(Cursor& c, uint32_t entry, const uint32_t* literals) {
  *c.out++ = static_cast<uint8_t>(entry >> 16);
  return literals[c.bits & literal_mask];
}

/// Copies in whole words, so it may write past `out + length`.
[[gnu::always_inline]] inline void copy_match(uint8_t* out, size_t distance, size_t length) {
  const uint8_t* const end = out + length;
  if (distance >= 32) [[likely]] {
    do {
      std::memcpy(out, out - distance, 32);
      out += 32;
    } while (out < end);
  } else if (distance >= 16) {
    for (; out < end; out += 16) std::memcpy(out, out - distance, 16);
  } else if (distance == 1) {
    const uint8_t byte = out[-1];
    for (; out < end; out += 32) std::memset(out, byte, 32);
  } else {
    // Each step gets `distance` bytes right; the next one overwrites the rest.
    for (; out < end; out += distance) std::memmove(out, out - distance, 16);
  }
}

[[gnu::always_inline]] inline Stop decode_symbols(Cursor& saved, const uint8_t* in_limit, const uint8_t* out_start,
                                                  const uint8_t* out_limit, const uint32_t* literals,
                                                  const uint32_t* distances) {
  // Copied whole, the struct would live on the stack; field by field, it stays in registers.
  Cursor c{saved.in, saved.out, saved.bits, saved.bit_count};
  Stop stop = Stop::at_limit;
  refill(c);
  // Each path looks up the next entry before it finishes its own work, which hides the latency of the load.
  uint32_t entry = literals[c.bits & literal_mask];
  while (c.in < in_limit && c.out < out_limit) {
    // 56 bits are enough for two literals (11 each) and a length (20).
    uint64_t bits = consume(c, entry);
    if ((entry & entry_is_literal) != 0) {
      entry = emit_literal(c, entry, literals);
      bits = consume(c, entry);
      if ((entry & entry_is_literal) != 0) {
        entry = emit_literal(c, entry, literals);
        bits = consume(c, entry);
        if ((entry & entry_is_literal) != 0) {
          entry = emit_literal(c, entry, literals);
          refill(c);
          continue;
        }
      }
    }
    if ((entry & entry_is_special) != 0) [[unlikely]] {
      if ((entry & entry_is_link) != 0) {
        entry = follow_link(literals, entry, c.bits);
        bits = consume(c, entry);
      }
      if ((entry & entry_is_literal) != 0) {
        entry = emit_literal(c, entry, literals);
        refill(c);
        continue;
      }
      if ((entry & entry_is_special) != 0) {
        stop = (entry & entry_ends_block) != 0 ? Stop::end_of_block : Stop::bad_code;
        break;
      }
    }
    const size_t length = value_of(entry, bits);

    entry = distances[c.bits & distance_mask];
    // A short distance code (8), its extra bits (13) and the next look-up (11).
    if (static_cast<uint8_t>(c.bit_count) < 32) [[unlikely]]
      refill(c);
    if ((entry & entry_is_special) != 0) [[unlikely]] {
      if ((entry & entry_is_link) != 0) {
        refill(c);
        consume(c, entry);
        entry = follow_link(distances, entry, c.bits);
      }
      if ((entry & entry_is_special) != 0) {
        stop = Stop::bad_code;
        break;
      }
    }
    const size_t distance = value_of(entry, consume(c, entry));
    if (distance > static_cast<size_t>(c.out - out_start)) [[unlikely]] {
      stop = Stop::bad_distance;
      break;
    }
    entry = literals[c.bits & literal_mask];
    refill(c);
    copy_match(c.out, distance, length);
    c.out += length;
  }
  saved.in = c.in;
  saved.out = c.out;
  saved.bits = c.bits;
  saved.bit_count = c.bit_count & 63;
  return stop;
}

template <typename... Args>
Stop decode_portably(Cursor& cursor, Args... args) {
  return decode_symbols(cursor, args...);
}

#if defined(__x86_64__)
template <typename... Args>
[[gnu::target("bmi,bmi2,avx2")]] Stop decode_with_avx2(Cursor& cursor, Args... args) {
  return decode_symbols(cursor, args...);
}
#endif

template <typename... Args>
Stop decode_fastest(Cursor& cursor, Args... args) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("bmi2") && __builtin_cpu_supports("avx2")) return decode_with_avx2(cursor, args...);
#endif
  return decode_portably(cursor, args...);
}

void build_fixed_codes(HuffmanTable& literals, HuffmanTable& distances) {
  std::array<uint8_t, 288> lengths;
  lengths.fill(8);
  std::fill(lengths.begin() + 144, lengths.begin() + 256, 9);
  std::fill(lengths.begin() + 256, lengths.begin() + 280, 7);
  build_huffman_table(Alphabet::literals_and_lengths, lengths, literals);
  lengths.fill(5);
  build_huffman_table(Alphabet::distances, std::span(lengths).first(32), distances);
}

}  // namespace

Inflater::Inflater(const ByteSource& source, uint64_t offset, uint64_t length, BlockObserver on_block)
    : source_(source),
      offset_(offset),
      length_(length),
      on_block_(std::move(on_block)),
      input_(std::make_unique_for_overwrite<uint8_t[]>(input_capacity + 2 * input_margin)),
      output_(std::make_unique_for_overwrite<uint8_t[]>(output_capacity + output_margin)) {
  resume({}, {});
}

void Inflater::resume(BlockStart block, std::string_view window) {
  cursor_ = {.out = std::ranges::copy(window, output_.get()).out};
  unreturned_ = cursor_.out;
  output_position_ = block.offset;
  phase_ = Phase::between_blocks;
  load_input(block.bit / 8);
  take_bits(block.bit % 8);
}

uint64_t Inflater::bit_position() const {
  return (input_position_ + static_cast<uint64_t>(cursor_.in - input_.get())) * 8 - cursor_.bit_count;
}

/// Empties the bit buffer and reads from `byte` on. Zeros follow the stream's end; `top_up_input` notices their use.
void Inflater::load_input(uint64_t byte) {
  if (byte > length_) fail("the compressed data is cut short");
  input_position_ = byte;
  input_size_ = std::min<uint64_t>(next_read_size_, length_ - byte);
  next_read_size_ = std::min(next_read_size_ * 8, input_capacity);
  source_.read_into(offset_ + byte, reinterpret_cast<char*>(input_.get()), input_size_);
  const uint8_t* const end = input_.get() + input_size_;
  std::memset(input_.get() + input_size_, 0, 2 * input_margin);
  in_limit_ = byte + input_size_ == length_ ? end + 24 : end - input_margin;
  cursor_.in = input_.get();
  cursor_.bits = 0;
  cursor_.bit_count = 0;
}

void Inflater::top_up_input() {
  const uint64_t bit = bit_position();
  if (bit > length_ * 8) fail("the compressed data is cut short");
  if (cursor_.in + 8 < in_limit_) return;
  load_input(bit / 8);
  refill(cursor_);
  consume(cursor_, bit % 8);
}

[[gnu::always_inline]] inline uint32_t Inflater::take_bits(unsigned count) {
  if (cursor_.bit_count < count + 16) {
    top_up_input();
    refill(cursor_);
  }
  return static_cast<uint32_t>(low_bits(consume(cursor_, count), count));
}

void Inflater::read_dynamic_codes() {
  const size_t literal_count = 257 + take_bits(5);
  const size_t total = literal_count + 1 + take_bits(5);
  if (literal_count > 286 || total - literal_count > 30) fail_damaged("a block has too many codes");
  constexpr std::array<uint8_t, 19> order{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  std::array<uint8_t, 19> code_lengths{};
  for (const uint8_t symbol : std::span(order).first(4 + take_bits(4))) {
    code_lengths[symbol] = static_cast<uint8_t>(take_bits(3));
  }
  HuffmanTable& code = distances_;  // Free until the lengths are read.
  build_huffman_table(Alphabet::code_lengths, code_lengths, code);

  std::array<uint8_t, 286 + 30> lengths;
  for (size_t filled = 0; filled < total;) {
    const uint32_t entry = code[low_bits(cursor_.bits, first_level_bits(Alphabet::code_lengths))];
    take_bits(entry & 0xFF);
    const auto symbol = static_cast<uint8_t>(entry >> 16);
    if (symbol < 16) {
      lengths[filled++] = symbol;
      continue;
    }
    const size_t run = symbol == 18 ? 11 + take_bits(7) : 3 + take_bits(symbol == 16 ? 2 : 3);
    if ((symbol == 16 && filled == 0) || run > total - filled) fail_damaged("a run of code lengths is out of place");
    std::fill_n(&lengths[filled], run, symbol == 16 ? lengths[filled - 1] : uint8_t{0});
    filled += run;
  }
  if (lengths[256] == 0) fail_damaged("a block has no end code");
  build_huffman_table(Alphabet::literals_and_lengths, std::span(lengths).first(literal_count), literals_);
  build_huffman_table(Alphabet::distances, std::span(lengths).subspan(literal_count, total - literal_count),
                      distances_);
}

void Inflater::begin_block() {
  final_block_ = take_bits(1) != 0;
  const uint32_t type = take_bits(2);
  phase_ = type == 0 ? Phase::stored : Phase::coded;
  if (type == 1) build_fixed_codes(literals_, distances_);
  if (type == 2) read_dynamic_codes();
  if (type == 3) fail_damaged("a block has an unknown type");
  if (type != 0) return;
  take_bits(cursor_.bit_count % 8);
  stored_left_ = take_bits(16);
  if (take_bits(16) != (stored_left_ ^ 0xFFFF)) fail_damaged("a stored block's length fails its check");
  if (bit_position() + stored_left_ * 8 > length_ * 8) fail("the compressed data is cut short");
  cursor_ = {.in = cursor_.in - cursor_.bit_count / 8, .out = cursor_.out};
}

void Inflater::copy_stored(const uint8_t* out_limit) {
  if (cursor_.in == input_.get() + input_size_) load_input(input_position_ + input_size_);
  const size_t count = std::min({stored_left_, static_cast<size_t>(input_.get() + input_size_ - cursor_.in),
                                 static_cast<size_t>(out_limit - cursor_.out)});
  std::memcpy(cursor_.out, cursor_.in, count);
  cursor_.in += count;
  cursor_.out += count;
  stored_left_ -= count;
  if (stored_left_ == 0) end_block();
}

void Inflater::end_block() {
  top_up_input();
  phase_ = final_block_ ? Phase::finished : Phase::between_blocks;
}

/// Moves what is not yet returned, and the window before it, to the start of the buffer.
void Inflater::slide_output() {
  const uint8_t* const window = unreturned_ - deflate_window;
  const auto kept = static_cast<size_t>(cursor_.out - window);
  std::memmove(output_.get(), window, kept);
  unreturned_ = output_.get() + deflate_window;
  cursor_.out = output_.get() + kept;
}

std::string_view Inflater::next(size_t wanted) {
  uint8_t* const start = output_.get();
  const auto text = [](const uint8_t* from, const uint8_t* to) {
    return std::string_view(reinterpret_cast<const char*>(from), static_cast<size_t>(to - from));
  };
  // Pieces end at round positions, since a file that is written in such pieces takes a quarter less time.
  const size_t size = std::min<uint64_t>(wanted, largest_piece - output_position_ % largest_piece);
  if (size > static_cast<size_t>(start + output_capacity - unreturned_)) slide_output();
  const uint8_t* const piece = unreturned_;
  const uint8_t* const out_limit = piece + size;
  while (cursor_.out < out_limit && phase_ != Phase::finished) {
    if (phase_ == Phase::between_blocks) {
      const std::string_view history = text(start, cursor_.out);
      if (on_block_) {
        on_block_({bit_position(), output_position_ + static_cast<uint64_t>(cursor_.out - piece)},
                  history.substr(history.size() - std::min(history.size(), deflate_window)));
      }
      begin_block();
    } else if (phase_ == Phase::stored) {
      copy_stored(out_limit);
    } else {
      top_up_input();
      const Stop stop = decode_fastest(cursor_, in_limit_, start, out_limit, literals_.data(), distances_.data());
      if (stop == Stop::bad_code) fail_damaged("a code has no symbol");
      if (stop == Stop::bad_distance) fail_damaged("a match refers to before the start");
      if (stop == Stop::end_of_block) end_block();
    }
  }
  unreturned_ = std::min<const uint8_t*>(cursor_.out, out_limit);
  output_position_ += static_cast<uint64_t>(unreturned_ - piece);
  return text(piece, unreturned_);
}

}  // namespace truewheel
