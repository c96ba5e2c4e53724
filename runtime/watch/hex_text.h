// Addresses as the loader, the kernel and qemu print them. Where there are no digits, the number is 0.
#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

namespace truewheel {

inline uint64_t leading_hex(std::string_view text) {
  uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return value;
}

/// After the first `label` that starts at `from` or later.
inline uint64_t hex_after(std::string_view text, std::string_view label, size_t from = 0) {
  const size_t start = text.find(label, from);
  return start == std::string_view::npos ? 0 : leading_hex(text.substr(start + label.size()));
}

}  // namespace truewheel
