// Files, with errors that name the file and the cause.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bytes/byte_source.h"

namespace truewheel {

/// An open regular file. Reads and writes are positional, so threads may share one.
class File final : public ByteSource {
 public:
  enum class Access { read, read_write };

  /// A file that is opened to be read is watched for changes; see `require_unchanged`.
  static File open(const std::string& path, Access access = Access::read);
  /// Creates or empties the file; `mode` is narrowed by the umask.
  static File create(const std::string& path, unsigned mode = 0666);

  File(File&& other) noexcept;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override;

  const std::string& path() const { return path_; }
  uint64_t size() const override;
  unsigned mode() const;
  void read_into(uint64_t offset, char* buffer, size_t count) const override;
  void write_at(uint64_t offset, std::string_view bytes) const;
  /// Writes after the previous `append`. Not for several threads.
  void append(std::string_view bytes);
  /// From now on the disk is given what is written as it comes, so that `sync` has little left to wait for.
  void write_back_early() { writes_back_ = true; }
  /// Waits until the disk has all that was written.
  void sync() const;
  /// Reports the write errors that some file systems hold back until now.
  void close();
  bool is_open() const { return descriptor_ >= 0; }

 private:
  File(int descriptor, std::string path);

  int descriptor_;
  std::string path_;
  uint64_t appended_ = 0;
  bool writes_back_ = false;
};

/// The largest file that is read whole.
constexpr uint64_t max_text_size = 256 << 20;

/// Reads pipes and /proc files too.
std::string read_file(const std::string& path, uint64_t limit = max_text_size);
/// For a file that is only probed: nothing when it is absent or the user may not read it.
std::optional<std::string> read_file_if_present(const std::string& path);
void write_file(const std::string& path, std::string_view bytes);
void copy_bytes(const ByteSource& from, File& to);
bool same_bytes(const ByteSource& left, const ByteSource& right);

/// These follow symlinks.
bool is_file(const std::string& path);
bool is_folder(const std::string& path);
bool same_file(const std::string& left, const std::string& right);
/// The device and inode, which are equal for every path to one file.
using FileIdentity = std::pair<uint64_t, uint64_t>;
std::optional<FileIdentity> file_identity(const std::string& path);
std::optional<std::string> real_path(const std::string& path);

std::string absolute_path(const std::string& path);
/// The target of a symlink; nothing for any other file.
std::optional<std::string> read_link(const std::string& path);
/// For a folder that is only probed: the sorted names that end in `suffix`, or none when it is absent or the user may
/// not read it.
std::vector<std::string> list_folder(const std::string& path, std::string_view suffix = "");
void make_folders(const std::string& path);
uint64_t free_space(const std::string& folder);

// What the user named must not be taken for absent or empty because it cannot be read. These fail then, and name it.
// A path that is really absent is no error to them.

/// A folder can be entered, or a file opened, which starts the watch on it.
void require_accessible(const std::string& path);
std::optional<std::string> read_named_file_if_present(const std::string& path);
std::vector<std::string> list_named_folder(const std::string& path, std::string_view suffix = "");

/// Waits until the disk has the folder's names, as after a rename.
void sync_folder(const std::string& folder);
/// Waits until the disk has everything under the folder. For many files that is much faster than a `sync` of each.
void sync_tree(const std::string& folder);

}  // namespace truewheel
