// Reads a stored object without saving it: whole if it is text, and else in ranges.
#pragma once

#include <exception>
#include <optional>
#include <string>

#include "remote/store/object_list.h"
#include "remote/store/store.h"

namespace truewheel {

struct ObjectText {
  std::string text;
  StoredObject object;
};

/// Nothing if it is absent.
std::optional<ObjectText> read_object(const Store& store, const std::string& key);

/// The object was replaced or removed after it was listed. It is no `Error`, so that it passes through the readers.
class ObjectChanged : public std::exception {};

/// The version of an object that a list described, or else `ObjectChanged`. For one thread at a time.
class ObjectBytes final : public ByteSource {
 public:
  /// Each request asks for `least` bytes or more.
  ObjectBytes(const Store& store, ObjectEntry entry, uint64_t least);

  uint64_t size() const override { return entry_.size; }
  void read_into(uint64_t offset, char* buffer, size_t count) const override;

  /// After an error: whether it came from a request, and so says nothing about the object's bytes.
  bool request_failed() const { return in_request_; }

 private:
  void fetch(uint64_t start, uint64_t count) const;

  const Store& store_;
  ObjectEntry entry_;
  uint64_t least_;
  mutable uint64_t start_ = 0;
  mutable std::string window_;
  mutable bool in_request_ = false;
};

}  // namespace truewheel
