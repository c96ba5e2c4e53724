// An object that is made of parts, whether they are sent or copied within the store.
// https://docs.aws.amazon.com/AmazonS3/latest/userguide/mpuoverview.html
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "remote/store/store.h"

namespace truewheel {

struct PartedObject {
  std::string object;
  Fields headers;
  uint64_t size = 0;
  uint64_t part_size = 0;  // Raised if there would be more parts than a store takes.
  std::string progress_label;
  /// Completes and sends the request for a part, given its offset and size. Returns its ETag. Any thread may call it.
  std::function<std::string(StoreRequest, uint64_t, uint64_t)> make_part;
  /// Sends the request that joins the parts. Returns whether that request used them up.
  std::function<bool(StoreRequest)> join;
};

/// Parts that are not used up are discarded, also on a failure and on an interrupt.
void write_in_parts(const Store& store, const PartedObject& parted);

}  // namespace truewheel
