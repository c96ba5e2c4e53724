// What a changed member means: the entries of an ELF file's dynamic table, or the fields of METADATA and WHEEL.
#pragma once

#include <string>
#include <vector>

#include "repair/wheel/wheel.h"

namespace truewheel {

/// A field can have many values, as `NEEDED` and `Requires-Dist` do.
struct FieldChange {
  std::string field;
  std::vector<std::string> before;
  std::vector<std::string> after;
};

/// Empty for members that are neither. Inflates these two members only, and no further than their tables.
std::vector<FieldChange> changed_fields(const Wheel& old_wheel, const ZipEntry& old_entry, const Wheel& new_wheel,
                                        const ZipEntry& new_entry);

}  // namespace truewheel
