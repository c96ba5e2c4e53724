// The folder of `--debug-dir`. It gathers the debug files of all the wheels of a run, and has one for each build ID.
//
// It may hold the only debug files of earlier releases, so a file there is never replaced by one that says less, nor by
// that of another build with the same ID.
//
// Of two files with one ID that differ in no such way, the first of a run is kept, and it replaces that of an earlier
// run. A binary whose own file was not kept is still served by its build ID, though its link's CRC does not fit.
#pragma once

#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/system/scratch.h"

namespace truewheel {

/// A scratch file.
struct MadeDebugFile {
  std::string build_id;
  std::string path;
  std::string member;  // For messages.
};

class DebugFolder {
 public:
  /// Writes nothing, and fails if it is plain already that nothing can be written.
  explicit DebugFolder(std::string path);
  /// Removes the folders that were made and have stayed empty, unless `finish` was called.
  ~DebugFolder();
  DebugFolder(const DebugFolder&) = delete;
  DebugFolder& operator=(const DebugFolder&) = delete;

  /// Fails if the file of another build has that build ID.
  void add(const MadeDebugFile& file);
  /// Copies the files in under hidden names, for the caller to commit.
  std::vector<PendingFile*> stage();
  /// Call it after that commit. Logs how many files there are, and their size.
  void finish();

 private:
  bool is_kept_already(const MadeDebugFile& file, const std::string& destination) const;
  void make_folder(const std::string& folder);
  void remove_made_folders() const;

  std::string path_;
  std::map<std::string, MadeDebugFile> by_build_id_;
  uint64_t total_size_ = 0;
  std::mutex mutex_;  // Keeps an interrupt from `made_folders_` while that changes.
  std::vector<std::string> made_folders_;
  OnInterrupt cleanup_;
  std::list<PendingFile> pending_;
};

}  // namespace truewheel
