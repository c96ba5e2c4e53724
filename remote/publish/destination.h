// Publishing to one store in two steps: find out what it lacks, then send exactly that.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "remote/pages/live_pages.h"
#include "remote/publish/publication.h"
#include "remote/store/bucket.h"
#include "remote/store/upload.h"

namespace truewheel {

struct PublishOptions {
  bool overwrite = false;
  bool dry_run = false;
  uint64_t part_size = 64 << 20;
  std::optional<std::string> backup;  // Where replaced wheels are kept, from the store's folder.
  std::optional<PageOptions> pages;
};

enum class Presence { absent, same, different };

/// What one store has under the two names of one publication.
struct UploadState {
  std::string object;  // The wheel's, from the store's folder.
  Presence wheel = Presence::absent;
  Presence metadata = Presence::absent;

  std::string metadata_object() const { return object + ".metadata"; }
  bool complete() const { return wheel == Presence::same && metadata == Presence::same; }
  bool replaces() const { return wheel == Presence::different || metadata == Presence::different; }
};

/// A store, with its pages and its backups.
class Destination {
 public:
  /// Fails on wrong keys or a wrong address, and writes nothing.
  Destination(const Store& store, const PublishOptions& options);

  const Store& store() const { return store_; }

  /// The wheel's name. With pages, a wheel that they list from its project's subfolder has its place there.
  std::string object_of(const std::string& wheel);
  /// Only reads. Objects are compared by their recorded checksum, or are downloaded when they have none.
  /// Refuses a wheel that the pages or the backups have no place for.
  UploadState state_of(const Publication& publication);
  /// For a state that `replaces`: says so, and that `--overwrite` is needed.
  std::string describe_conflict(const UploadState& state) const;
  /// Does what the pages need before a wheel is sent, so that a fault in that shows first.
  void prepare(const Publication& publication, const UploadState& state);
  /// After `prepare`: sends what the store lacks, and prints one line for each object.
  void publish(const Publication& publication, const UploadState& state);
  /// Logs what the user should know once all is sent.
  void finish() const;

 private:
  void back_up(const std::string& object) const;
  void send_objects(const Publication& publication, const UploadState& state,
                    const std::function<void()>& before_replacing) const;
  void send_unless_present(Upload upload, Presence presence) const;
  void send_under_live_pages(const Publication& publication, const UploadState& state);

  const Store& store_;
  const PublishOptions& options_;
  std::optional<Bucket> bucket_;  // Only for backups.
  std::string backup_prefix_;
  std::optional<LivePages> pages_;
};

/// They refer to both arguments.
std::deque<Destination> open_destinations(const std::vector<Store>& stores, const PublishOptions& options);

}  // namespace truewheel
