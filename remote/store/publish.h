// Publishing in two steps: find out what each store lacks, then send exactly that.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "remote/store/store.h"

namespace truewheel {

/// A wheel on disk, ready to be published.
struct Publication {
  std::string path;
  std::string name;
  uint64_t size = 0;
  std::string sha256;    // In hex.
  std::string metadata;  // Published beside it as `<name>.metadata` (PEP 658).
};

/// Fails on a file that is not a wheel, or has a member that does not match its CRC.
Publication prepare_publication(const std::string& path);

enum class Presence { absent, same, different };

/// What one store has under the two names of one publication.
struct UploadState {
  const Store* store = nullptr;
  Presence wheel = Presence::absent;
  Presence metadata = Presence::absent;

  bool complete() const { return wheel == Presence::same && metadata == Presence::same; }
  bool replaces() const { return wheel == Presence::different || metadata == Presence::different; }
};

/// Only reads. Objects are compared by their recorded checksum, or are downloaded when they have none.
UploadState upload_state(const Store& store, const Publication& publication);

/// For a store where the upload `replaces`: says so, and that `--overwrite` is needed.
std::string describe_conflict(const UploadState& state, const Publication& publication);

struct PublishOptions {
  bool overwrite = false;
  bool dry_run = false;
  uint64_t part_size = 64 << 20;
};

/// Sends what the store lacks, and prints one line for each object.
void upload_missing(const UploadState& state, const Publication& publication, const PublishOptions& options);

/// Publishes every wheel to every store. Nothing is sent if any object would be replaced without `overwrite`.
void publish_wheels(const std::vector<std::string>& paths, const std::vector<Store>& stores,
                    const PublishOptions& options);

}  // namespace truewheel
