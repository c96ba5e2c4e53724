#pragma once

#include <cstdint>
#include <string>

#include "remote/store/store.h"

namespace truewheel {

struct Upload {
  std::string object;
  const ByteSource& bytes;
  std::string sha256;  // In hex.
  /// When false, the store itself is told to refuse if the object has appeared since we looked.
  bool replace = false;
  Fields attributes;  // See `attributes_to_keep`.
};

/// Sends the bytes, in parts if there are more than `part_size`, and confirms that the store then has them.
/// Readers see the old object or the whole new one. Parts are discarded on failure and on an interrupt.
void upload_object(const Store& store, const Upload& upload, uint64_t part_size);

}  // namespace truewheel
