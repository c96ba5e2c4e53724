#include "formats/zip/dos_time.h"

#include <algorithm>
#include <ctime>

namespace truewheel {

DosTime dos_time_from_unix(int64_t seconds) {
  const auto clamped = static_cast<time_t>(std::clamp<int64_t>(seconds, 315532800, 4354819198));
  tm utc{};
  gmtime_r(&clamped, &utc);
  const auto date = static_cast<uint32_t>((utc.tm_year - 80) << 9 | (utc.tm_mon + 1) << 5 | utc.tm_mday);
  return date << 16 | static_cast<uint32_t>(utc.tm_hour << 11 | utc.tm_min << 5 | utc.tm_sec / 2);
}

int64_t unix_time_from_dos(DosTime time) {
  const auto field = [&](unsigned shift, unsigned bits) {
    return static_cast<int>(time >> shift & ((1U << bits) - 1));
  };
  tm utc{field(0, 5) * 2, field(5, 6), field(11, 5), field(16, 5), field(21, 4) - 1, field(25, 7) + 80};
  return timegm(&utc);
}

DosTime valid_dos_time(DosTime time) {
  return dos_time_from_unix(unix_time_from_dos(time));
}

}  // namespace truewheel
