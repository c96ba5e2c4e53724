// Compares two wheels by their ZIP headers alone: CRC, size, mode and order.
#pragma once

#include <map>

#include "repair/wheel/wheel.h"

namespace truewheel {

struct MemberPair {
  const ZipEntry* before;
  const ZipEntry* after;

  bool content_differs() const { return before->crc != after->crc || before->size != after->size; }
  bool mode_differs() const { return before->mode != after->mode; }
};

struct Comparison {
  std::vector<const ZipEntry*> added;
  std::vector<const ZipEntry*> removed;
  std::vector<MemberPair> changed;  // In content or mode.
  bool reordered = false;           // Among the members that both have, RECORD aside.
};

/// `renames` maps names in `before` to those of the same members in `after`.
Comparison compare_members(const Wheel& before, const Wheel& after,
                           const std::map<std::string, std::string>& renames = {});

}  // namespace truewheel
