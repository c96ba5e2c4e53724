// A wheel's bytes by kind. Together the kinds are exactly the wheel's file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bundler/contents/wheel_contents.h"

namespace truewheel {

/// Those of `SizePart`, those of the members that have no parts, and the ZIP headers.
enum class SizeKind { code, gpu, debug, symbols, data, python, headers, static_libraries, other, archive };

struct Bytes {
  uint64_t download = 0;
  uint64_t unpacked = 0;

  Bytes& operator+=(const Bytes& other) {
    download += other.download;
    unpacked += other.unpacked;
    return *this;
  }
};

inline Bytes bytes_of(const Member& member) {
  return {member.packed_size, member.size};
}

/// Without parts, some of a member's bytes are taken to compress as the whole member does.
uint64_t estimated_download(const Member& member, uint64_t unpacked);
/// 0 when `whole` is.
double percent_of(uint64_t part, uint64_t whole);

struct KindBytes {
  SizeKind kind = SizeKind::other;
  std::string target;  // Of GPU code. Empty where the targets are summed.
  Bytes bytes;
};

/// For programs, as `static-libraries`; and for people, as "debug information".
std::string_view kind_key(SizeKind kind);
std::string_view kind_label(SizeKind kind);

// Each of these lists has the largest download first.

/// The member's parts, or one entry by its name when it has none.
std::vector<KindBytes> kinds_of(const Member& member);
std::vector<KindBytes> kinds_of(const WheelContents& wheel);
std::vector<KindBytes> with_targets_summed(std::vector<KindBytes> kinds);
std::vector<const Member*> largest_members(const WheelContents& wheel);

Bytes bytes_of(const WheelContents& wheel);

}  // namespace truewheel
