// Syncs a large file from another thread while it is still being written.
//
// `File::write_back_early` only hands data to the disk, and a disk with a cache of its own, as virtual ones have, does
// most of its work when it is told to sync. A wheel's last member is RECORD, which waits for every hash. So without
// this the disk would rest while the cores hash, and then the cores while the disk works.
#pragma once

#include <atomic>
#include <cstdint>
#include <future>

#include "base/system/file.h"

namespace truewheel {

/// For one writing thread. It does not replace the file's last `sync`, but leaves it little to wait for.
class EarlySync {
 public:
  explicit EarlySync(const File& file) : file_(file) {}

  /// Does not wait. Fails if an earlier sync did.
  void note_written(uint64_t bytes);
  /// Waits for the sync in progress. It must be called, since the system reports each write error to one sync only.
  void finish();

 private:
  const File& file_;
  std::atomic<uint64_t> unsynced_ = 0;
  std::future<void> syncing_;
};

}  // namespace truewheel
