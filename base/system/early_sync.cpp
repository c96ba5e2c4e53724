#include "base/system/early_sync.h"

#include <chrono>

#include "base/system/parallel.h"

namespace truewheel {

void EarlySync::note_written(uint64_t bytes) {
  constexpr uint64_t least_worth_syncing = 32 << 20;
  unsynced_ += bytes;
  if (unsynced_ < least_worth_syncing) return;
  // Where the limits allow no thread it is never ready, and runs in `finish`.
  if (syncing_.valid() && syncing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  finish();
  syncing_ = std::async(side_thread_policy(), [this] {
    while (unsynced_ >= least_worth_syncing) {
      unsynced_ = 0;
      file_.sync();
    }
  });
}

void EarlySync::finish() {
  if (syncing_.valid()) syncing_.get();
}

}  // namespace truewheel
