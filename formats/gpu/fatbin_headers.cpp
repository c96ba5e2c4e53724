#include "formats/gpu/fatbin_headers.h"

#include <cstring>

#include "formats/gpu/fatbin_layout.h"

namespace truewheel {
namespace {

constexpr uint64_t most_headers_kept = 8 << 20;
constexpr uint64_t longest_kept_header = 64 << 10;

constexpr size_t magic_search_step = 512;

/// Where the first run of 512 bytes with the magic number starts, or else the last, shorter run. It goes over
/// gigabytes, in a loop that compilers vectorise.
[[gnu::always_inline]] inline size_t scan_for_fatbin_magic(std::string_view piece, size_t from) {
  uint32_t magic = 0;
  std::memcpy(&magic, fatbin::magic.data(), sizeof magic);
  for (; from + magic_search_step <= piece.size(); from += magic_search_step) {
    uint32_t hit = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < magic_search_step / sizeof magic; ++i) {
      uint32_t word = 0;
      std::memcpy(&word, piece.data() + from + i * sizeof word, sizeof word);
      hit |= word == magic ? UINT32_MAX : 0;
    }
    if (hit != 0) break;
  }
  return from;
}

#if defined(__x86_64__)
[[gnu::target("avx2")]] size_t scan_for_fatbin_magic_with_avx2(std::string_view piece, size_t from) {
  return scan_for_fatbin_magic(piece, from);
}
#endif

size_t skip_to_fatbin_magic(std::string_view piece, size_t from) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) return scan_for_fatbin_magic_with_avx2(piece, from);
#endif
  return scan_for_fatbin_magic(piece, from);
}

/// The next container, which starts at a multiple of 8.
size_t find_container(std::string_view piece, uint64_t piece_offset) {
  size_t from = std::min<size_t>(-piece_offset % 8, piece.size());
  while (from < piece.size()) {
    from = skip_to_fatbin_magic(piece, from);
    for (const size_t end = std::min(from + magic_search_step, piece.size()); from < end; from += 8) {
      if (piece.substr(from).starts_with(fatbin::container_start)) return from;
    }
  }
  return std::string_view::npos;
}

}  // namespace

void FatbinHeaders::await(Awaited what, uint64_t offset, uint64_t size) {
  awaited_ = what;
  awaited_size_ = size;
  kept_.push_back({offset, ""});
  kept_size_ += sizeof(Kept);
}

/// Goes on from the header that has just been filled.
void FatbinHeaders::follow_kept() {
  const Kept& header = kept_.back();
  const Awaited filled = std::exchange(awaited_, Awaited::magic);
  uint64_t next = header.offset + header.bytes.size();
  if (filled == Awaited::container_header) {
    constexpr uint64_t largest_container = uint64_t{1} << 40;
    const uint64_t size = fatbin::entries_size(header.bytes);
    if (!header.bytes.starts_with(fatbin::container_start) || size > largest_container) return;
    containers_.push_back({header.offset, fatbin::container_header_size + size});
  }
  const uint64_t end = containers_.back().offset + containers_.back().size;
  if (filled != Awaited::container_header) {
    const fatbin::Entry entry = fatbin::parse_entry(header.bytes);
    const uint64_t payload_at = header.offset + entry.header_size;
    if (entry.header_size < fatbin::entry_header_size || !fits(payload_at, entry.payload_size, end)) return;
    next = payload_at + entry.payload_size;
    if (filled == Awaited::entry_header) {
      awaited_ = Awaited::rest_of_entry;
      awaited_size_ =
          std::min({entry.header_size + fatbin::payload_start_size, next - header.offset, longest_kept_header});
      return;
    }
  }
  if (next < end) {
    await(Awaited::entry_header, next, fatbin::entry_header_size);
  } else {
    await(Awaited::container_header, next, fatbin::container_header_size);
  }
}

void FatbinHeaders::feed(std::string_view piece) {
  const auto pass = [&](uint64_t count) {
    const std::string_view passed = piece.substr(0, count);
    piece.remove_prefix(passed.size());
    position_ += passed.size();
    return passed;
  };
  while (!piece.empty() && kept_size_ < most_headers_kept) {
    if (awaited_ == Awaited::magic) {
      pass(find_container(piece, position_));
      if (!piece.empty()) await(Awaited::container_header, position_, fatbin::container_header_size);
      continue;
    }
    Kept& header = kept_.back();
    if (position_ < header.offset) pass(header.offset - position_);
    const std::string_view bytes = pass(awaited_size_ - header.bytes.size());
    header.bytes += bytes;
    kept_size_ += bytes.size();
    if (header.bytes.size() == awaited_size_) follow_kept();
  }
}

void FatbinHeaders::Source::read_into(uint64_t offset, char* buffer, size_t count) const {
  const auto after = std::ranges::upper_bound(headers_.kept_, offset, {}, &Kept::offset);
  if (after != headers_.kept_.begin()) {
    const Kept& kept = *std::prev(after);
    if (fits(offset - kept.offset, count, kept.bytes.size())) {
      kept.bytes.copy(buffer, count, offset - kept.offset);
      return;
    }
  }
  file_.read_into(offset, buffer, count);
}

}  // namespace truewheel
