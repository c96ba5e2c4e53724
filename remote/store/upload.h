// Writes one object to a store.
//
// A failed reply does not show that the write failed. If the reply to a PUT with `If-None-Match: *` is lost, the next
// try meets the object that the first one made, and gets 412. So `upload_object` goes by what the store then holds: an
// object of the size and checksum that were sent is a success, and any other is someone else's.
#pragma once

#include <cstdint>
#include <functional>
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
  /// Called just before the request that makes the object appear, so after any parts are sent.
  std::function<void()> before_it_appears;
};

/// Sends the bytes, in parts if there are more than `part_size`, and confirms that the store then has them.
/// Readers see the old object or the whole new one. Parts are discarded on failure and on an interrupt.
void upload_object(const Store& store, const Upload& upload, uint64_t part_size);

struct Swap {
  enum Outcome {
    done,
    outdated,      // The object is no longer the one that was to be replaced.
    name_refused,  // Not every store takes a key that ends in `/`.
  };
  Outcome outcome;
  std::string etag;  // The new one.
};

/// Writes a small object in one request, if it still has `etag`, or if it is still absent when that is empty.
Swap swap_object(const Store& store, const Upload& upload, const std::string& etag);

}  // namespace truewheel
