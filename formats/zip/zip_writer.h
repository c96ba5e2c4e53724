// Writes a ZIP file through libzip, from data that is already compressed.
//
// Every header is made afresh. libzip is told each member's sizes and CRC before it writes the local header: without
// them it reserves a ZIP64 field that uv and PyPI refuse.
#pragma once

#include <functional>
#include <vector>

#include "base/bytes/extent.h"
#include "formats/zip/zip_archive.h"

namespace truewheel {

struct ZipData {
  uint32_t crc = 0;
  uint64_t size = 0;
  std::vector<Extent> stream;
};

struct ZipItem {
  std::string name;
  unsigned mode;
  DosTime time;
  bool deflated;
  /// Asked for when the member's turn comes, so it may still be in the making while earlier ones are written.
  std::function<ZipData()> data;
};

/// `on_written` hears how many bytes went to the file each time.
void write_zip(const File& output, const std::vector<ZipItem>& items, const std::function<void(uint64_t)>& on_written);

/// libzip passes timestamps through local time. Call this before any thread starts.
void use_utc_for_archives();

}  // namespace truewheel
