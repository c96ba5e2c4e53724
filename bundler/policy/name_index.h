// Finds the names of a table that is compiled in.
//
// The tables have some 15,000 names, and each run indexes them anew. A standard hash map spends a tenth of a small
// repair on allocating and freeing its nodes, so this one chains the entries of one vector.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace truewheel {

/// From a name to numbers, such as those of the lines that have it. It borrows the names.
class NameIndex {
 public:
  struct Entry {
    std::string_view name;
    uint32_t number = 0;
    uint32_t next = 0;  // One more than the place of the next entry in the same bucket, or 0.
  };

  explicit NameIndex(std::vector<Entry> entries = {})
      : entries_(std::move(entries)), buckets_(std::bit_ceil(entries_.size())) {
    for (size_t i = 0; i < entries_.size(); ++i) {
      entries_[i].next = std::exchange(buckets_[bucket_of(entries_[i].name)], static_cast<uint32_t>(i + 1));
    }
  }

  /// The last entry comes first.
  std::vector<uint32_t> numbers_of(std::string_view name) const {
    std::vector<uint32_t> numbers;
    for (uint32_t at = buckets_[bucket_of(name)]; at != 0; at = entries_[at - 1].next) {
      if (entries_[at - 1].name == name) numbers.push_back(entries_[at - 1].number);
    }
    return numbers;
  }

 private:
  size_t bucket_of(std::string_view name) const { return std::hash<std::string_view>()(name) & (buckets_.size() - 1); }

  std::vector<Entry> entries_;
  std::vector<uint32_t> buckets_;
};

}  // namespace truewheel
