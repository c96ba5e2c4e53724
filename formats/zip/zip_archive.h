// Reads the structure of a ZIP file (PKWARE APPNOTE 6.3, sections 4.3 and 4.5.3).
//
// libzip hides local headers and the position of each member's data. Both matter here: installers disagree exactly
// where local and central headers do, and members are copied and inflated in parallel straight from the file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/system/file.h"
#include "formats/zip/dos_time.h"

namespace truewheel {

constexpr uint64_t max_members = 2'000'000;
constexpr uint64_t max_expanded_size = uint64_t{256} << 30;

/// What pip reads besides stored and deflated members. uv and PyPI do not, so such a member is never copied as it is.
enum class RareMethod : uint8_t { none, bzip2, lzma, lzma_with_end_mark };

struct ZipEntry {
  std::string name;
  bool deflated = false;  // Otherwise stored, unless there is a `rare_method`.
  uint32_t crc = 0;
  uint64_t size = 0;
  uint64_t compressed_size = 0;
  uint64_t data_offset = 0;
  DosTime time = 0;
  unsigned mode = 0644;  // Permission bits.
  bool is_link = false;
  bool mode_has_type = true;  // pip ignores permission bits that do not also say "a regular file".
  RareMethod rare_method = RareMethod::none;

  bool has_rare_method() const { return rare_method != RareMethod::none; }
  bool is_folder() const { return name.ends_with('/'); }
};

/// Something that Python's zipfile lets pass and a stricter reader does not.
struct ZipDefect {
  std::string message;
  bool only_for_pypi = false;  // Otherwise uv refuses it too.
};

class DefectList {
 public:
  explicit DefectList(std::vector<ZipDefect>& defects) : defects_(defects) {}
  /// Keeps only the first few of each severity.
  void add(std::string message, bool only_for_pypi = false);

 private:
  std::vector<ZipDefect>& defects_;
};

struct ZipArchive {
  std::shared_ptr<const File> file;
  std::vector<ZipEntry> entries;  // In the order of the central directory.
  std::vector<ZipDefect> defects;
};

/// Fails on a file whose members cannot be told apart and read; lesser defects are listed in `defects`.
ZipArchive open_zip(const std::string& path);
/// The same for any bytes, leaving `file` empty.
ZipArchive read_zip(const ByteSource& source);
/// Only the members whose names are `wanted`. It reads the directory and their headers, for a source where reads cost.
std::vector<ZipEntry> find_zip_entries(const ByteSource& source, const std::function<bool(const std::string&)>& wanted);

}  // namespace truewheel
