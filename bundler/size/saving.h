#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace truewheel {

/// One way to make a wheel smaller.
struct Saving {
  uint64_t bytes = 0;  // Of the download. It ranks the saving; the sentence says how sure it is.
  std::string sentence;
};

/// "`name` (1.2 MB)".
std::string name_with_size(const std::string& name, uint64_t bytes);

}  // namespace truewheel
