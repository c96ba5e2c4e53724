// A store's reply to ListObjectsV2. Pure functions over text.
// https://docs.aws.amazon.com/AmazonS3/latest/API/API_ListObjectsV2.html
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

struct ObjectEntry {
  std::string key;
  uint64_t size = 0;
  std::string etag;      // Without quotes. It changes when the bytes do.
  std::string modified;  // "2026-01-02T03:04:05.000Z", so that later is greater.
};

struct ObjectList {
  std::string bucket;
  std::vector<ObjectEntry> objects;
  std::vector<std::string> folders;  // Whole keys, ending in `/`.
  std::string next;                  // The token that asks for the rest; empty at the end.
};

/// Nothing for another document. Fails on a list that lacks what it must have.
std::optional<ObjectList> parse_object_list(std::string_view xml);

std::string bare_etag(std::string_view etag);

}  // namespace truewheel
