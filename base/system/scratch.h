// Files and folders that must not outlive the run, however it ends short of SIGKILL.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/system/file.h"

namespace truewheel {

/// From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT run every live `OnInterrupt` before they end the process.
/// Call it before any thread starts.
void handle_interrupts();

/// Holds an action for an interrupt. The latest runs first, on a thread of its own.
class OnInterrupt {
 public:
  explicit OnInterrupt(std::function<void()> action);
  ~OnInterrupt();
  OnInterrupt(const OnInterrupt&) = delete;
  OnInterrupt& operator=(const OnInterrupt&) = delete;

 private:
  uint64_t id_;
};

/// A private folder, removed with all it holds.
class ScratchFolder {
 public:
  /// In `parent`, or else in the first of `TMPDIR`, /tmp and /var/tmp that can be written to.
  explicit ScratchFolder(const std::string& parent = "");
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }
  /// A path in the folder that no other call returns.
  std::string new_path();

 private:
  std::string path_;
  OnInterrupt cleanup_;
  std::atomic<uint64_t> paths_given_ = 0;
};

/// A file written beside its destination under a hidden name, and removed unless `commit` renames it into place.
class PendingFile {
 public:
  explicit PendingFile(std::string destination);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  File& file() { return file_; }
  const std::string& path() const { return path_; }
  const std::string& destination() const { return destination_; }
  /// Waits until the disk has the file, and closes it. Call it to hold many without a descriptor for each.
  void seal();
  void commit();
  /// Commits all of the files or none. An interrupt waits, and a rename that fails undoes those before it.
  static void commit_together(const std::vector<PendingFile*>& files);

 private:
  std::string destination_;
  std::string path_;
  OnInterrupt cleanup_;
  File file_;
};

void write_file_atomically(const std::string& path, std::string_view bytes);
/// A report that the user named: its folder is made, and a device or pipe such as /dev/stdout is written to as it is.
void write_output_file(const std::string& path, std::string_view bytes);
/// Removes a file or a whole folder, if it is there.
void remove_tree(const std::string& path) noexcept;

}  // namespace truewheel
