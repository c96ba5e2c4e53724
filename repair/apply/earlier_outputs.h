// `--reuse`: the wheels from which a bundled file may be taken already compressed.
//
// Nothing that they say of themselves is believed. Their directories only tell where to look, by size and CRC, and
// `copy_if_sealed` judges what is there. So a wheel that is damaged, unrelated, or replaced meanwhile only costs time.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/deflate/spool.h"

namespace truewheel {

/// Threads may share one.
class EarlierOutputs {
 public:
  /// Each of `places` is a wheel or a folder of wheels. Refuses a wheel that does not exist; a folder need not.
  explicit EarlierOutputs(const std::vector<std::string>& places);

  /// What `compress_sealed` would give, if an earlier wheel has it. `is_library` is only for the `summary`.
  std::optional<Extent> take(const ByteSource& content, bool is_library, int level, Spool& spool);
  std::string summary();

 private:
  struct Candidate {
    size_t wheel;
    uint64_t offset;
    uint64_t length;
  };

  void list_members();
  std::vector<Candidate> candidates_for(const ByteSource& content) const;

  std::vector<std::string> wheels_;
  std::set<std::string> named_;  // Those of `wheels_` that the user named one by one.
  size_t readable_wheels_ = 0;
  std::once_flag listed_;
  std::multimap<std::pair<uint64_t, uint32_t>, Candidate> by_size_and_crc_;
  std::atomic<size_t> libraries_ = 0;
  std::atomic<size_t> reused_libraries_ = 0;
  std::atomic<size_t> reused_data_files_ = 0;
};

}  // namespace truewheel
