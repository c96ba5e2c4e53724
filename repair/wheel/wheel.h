#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/python/wheel_name.h"
#include "formats/zip/zip_archive.h"

namespace truewheel {

/// An open wheel whose names are safe to install. Its entries are the members as installers see them; see
/// member_names.h. Opening it reads only headers, and members that share a place.
class Wheel {
 public:
  /// Fails, naming the file and the cause, on anything an installer could not install. A missing file is refused.
  static Wheel open(const std::string& path);
  /// For a file that does not have its wheel name yet. Errors are left for the caller to place.
  Wheel(ZipArchive archive, std::string_view file_name);

  const std::string& path() const { return archive_.file->path(); }
  const WheelName& name() const { return name_; }
  const ZipArchive& archive() const { return archive_; }
  const std::vector<ZipEntry>& entries() const { return archive_.entries; }
  /// The folder's name, without a slash.
  const std::string& dist_info() const { return dist_info_; }
  std::string record_name() const { return dist_info_ + "/RECORD"; }

  const ZipEntry* find(const std::string& member) const;
  /// These fail when there is no such member.
  const ZipEntry& entry(const std::string& member) const;
  std::string read(const std::string& member) const;

  /// pip installs a symlink as a small text file. From here on each link to a file of the wheel reads as a copy of
  /// that file, and any other link as that text. Returns a sentence about each.
  std::vector<std::string> turn_links_into_copies();

 private:
  ZipArchive archive_;
  WheelName name_;
  std::string dist_info_;
  std::unordered_map<std::string, size_t> index_;
};

/// The bytes of METADATA in the wheel at `path`. No other member is inflated.
std::string read_wheel_metadata(const std::string& path);

}  // namespace truewheel
