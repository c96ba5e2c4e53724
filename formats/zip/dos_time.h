// The time of a ZIP member (PKWARE APPNOTE 6.3, section 4.4.6). It has no zone, and counts in steps of two seconds.
#pragma once

#include <cstdint>

namespace truewheel {

/// MS-DOS date in the high half and time in the low half, so that later is greater.
using DosTime = uint32_t;
/// UTC, kept within the years 1980 to 2107 that ZIP can express.
DosTime dos_time_from_unix(int64_t seconds);
/// Fields that are out of range carry over.
int64_t unix_time_from_dos(DosTime time);
/// The same time, or a near one when its fields are out of range.
DosTime valid_dos_time(DosTime time);

}  // namespace truewheel
