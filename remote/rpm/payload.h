// The compressed parts of an RPM repository: its metadata, and the cpio archive at the end of each package.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/system/scratch.h"

namespace truewheel {

/// The text of a metadata file, plain or in gzip, bzip2, xz or zstd.
std::string read_compressed_text(const std::string& path);

struct PayloadEntry {
  enum class Kind { folder, file, symlink };

  Kind kind;
  std::string path;  // From the root, with no `..`.
  unsigned mode;
  int64_t modified;
  /// A symlink's target, or the scratch file that holds a file's bytes. Hard links share one.
  std::string content;
};

/// Lists a package and writes its files' bytes to `scratch`, under names that owe nothing to the package.
std::vector<PayloadEntry> read_payload(const std::string& rpm_path, ScratchFolder& scratch);

}  // namespace truewheel
